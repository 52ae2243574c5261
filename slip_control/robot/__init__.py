"""Facts about the UR10 and the Shadow Hand: joints, description and kinematics."""
