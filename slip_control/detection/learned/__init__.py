"""The learned detector: its features, its model file and its fitting."""
