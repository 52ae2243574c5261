"""Data sets of simulated trials: their arrays, labels, splits and description, and their reader.

`studies.datasets` runs the trials.
"""
