"""The MuJoCo lab: scene, servos, loads and the BioTac signal model."""
