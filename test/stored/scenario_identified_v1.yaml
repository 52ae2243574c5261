# Fitted by slip-control identify: object.wall_stiffness_n_m, object.friction.
version: 1
name: rigid_cup_fitted
object:
  mass_kg: 0.05
  shape: cylinder
  diameter_m: 0.07
  height_m: 0.12
  depth_m: null
  top_diameter_m: 0.0
  mesh: ''
  mesh_units: auto
  mesh_scale: 1.0
  mesh_up: z
  friction: 0.7654
  kinetic_ratio: 0.9
  crush_force_n: 40.0
  wall_stiffness_n_m: 847.5
  restitution: null
  look: plastic_cup
