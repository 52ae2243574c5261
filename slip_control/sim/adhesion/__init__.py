"""Grippers without fingers in MuJoCo: a suction cup, a magnet and an electroadhesive pad."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    bench="Bench",
    face="add_gripper",
    gripper="simulated_gripper",
    protocol="SimulatedGripper",
    strength="cannot_take full_force_n",
)
