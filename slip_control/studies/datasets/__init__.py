"""Runs the trials of a data set. `learning.dataset` defines its files, and reads them."""
