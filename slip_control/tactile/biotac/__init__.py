"""SynTouch's BioTac SP and the older BioTac: raw counts in, forces and vibration out."""
