"""Readers for bags and tables, the MCAP writer, and label files."""
