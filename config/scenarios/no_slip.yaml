# The rigid cup, filled to well under what the first grip holds. Add a disturbance.kind.
version: 1
pour:
  load_share: 0.6
disturbance:
  kind: none
  hold_s: 5
