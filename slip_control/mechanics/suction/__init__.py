"""A bellows suction cup: its stiffness while it holds, and its release by blown air."""
