"""The MuJoCo lab: scene, servos, loads and the sensors' models."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    settings="SimSettings",
    simulator="SimStep Simulator",
)
