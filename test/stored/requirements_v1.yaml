version: 1
needs:
  - id: LAB.1
    title: Sample vials survive
targets:
  - id: LAB.1.1
    title: A light touch
    traces: [LAB.1]
    quantity: peak_force
    statistic: worst
    campaigns: [fragile]
    threshold: at most 4 N
