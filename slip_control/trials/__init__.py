"""Scenarios, the task, trials, replay, and the measures by which they are scored."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    loop="build_loop",
    result="TrialResult",
    scenario="Scenario load_scenario",
    trial="Trial",
)
