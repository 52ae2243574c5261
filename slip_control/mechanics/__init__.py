"""Contact mechanics: the soft fingertip and the grasp."""
