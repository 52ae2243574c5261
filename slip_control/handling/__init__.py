"""The tools around the grip: grasp search, teaching and identification."""
