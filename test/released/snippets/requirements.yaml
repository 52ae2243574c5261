version: 1
extends: shipped
needs:
  - id: LAB.1
    title: Sample vials survive
measures:
  - id: TOC                  # A shipped id: only these fields change. An empty one is cleared.
    threshold: under 180 ms
targets:
  - id: LAB.1.1
    title: A light touch
    traces: [LAB.1]
    quantity: peak_force
    statistic: worst
    campaigns: [fragile]
    threshold: at most 4 N
