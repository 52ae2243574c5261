"""Scenarios, trials, their measures, and training and scoring runs."""
