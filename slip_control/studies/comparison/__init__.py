"""Every detector and grip rule on the same trials, and the detectors on real recordings."""
