"""Gymnasium environments for grip control."""
