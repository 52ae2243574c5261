"""What the user looks at: tables, plots, pages and films."""
