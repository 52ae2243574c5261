"""Readers of the bags, tables and MATLAB files that hold BioTac data."""
