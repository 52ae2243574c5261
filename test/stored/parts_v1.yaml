format: slip_control.parts
version: 1
parts:
  - mesh: box:60,40,20mm
    name: block
    frequency: 3
    object: {mass_kg: 0.37, friction: 0.5, crush_force_n: 200}
    look: {finish: steel, colour: RAL 5017, texture: brushed}
  - mesh: generated:6
