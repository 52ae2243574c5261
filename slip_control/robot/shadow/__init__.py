"""The reference rig by name, for the tools that know only a UR10 with a Shadow Hand."""
