"""Slip detectors behind one protocol, and their templates."""
