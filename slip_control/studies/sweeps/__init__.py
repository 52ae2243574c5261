"""Plans trials over grids and draws of settings, runs and analyses them, and finds results."""
