"""What the user looks at: tables, plots, pages and films."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    page="write_page",
    traces="Traces",
    trial_files="run_into",
)
