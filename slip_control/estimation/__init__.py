"""Load, friction, added weight and softness, from any sensor's contact states."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    container_class="ContainerClassifier",
    load="Load LoadEstimator",
    load_sources="LoadSource",
)
