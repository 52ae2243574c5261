"""Calibration, labels, training and evaluation."""
