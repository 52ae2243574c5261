"""Requirements as data, the trials and demonstrations that verify them, and their exports."""
