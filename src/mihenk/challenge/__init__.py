"""Would the tests notice if a change were wrong? Start at `challenging.py`."""
