"""Tactile slip detection and grip control for a Shadow Hand with BioTac SP fingertips."""

__version__ = "0.1.0"
