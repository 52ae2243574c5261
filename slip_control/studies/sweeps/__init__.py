"""Many trials: planning, running and judging a sweep, and finding results again."""
