"""A builder works, someone else judges, and so on until the rubric passes. Start at `rounds.py`."""
