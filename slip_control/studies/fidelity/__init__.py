"""The simulated BioTac's signals, compared with real recordings."""
