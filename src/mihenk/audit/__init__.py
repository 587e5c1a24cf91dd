"""Grades a page, or any checkout, against a rubric. `pipeline` shows the steps in order."""
