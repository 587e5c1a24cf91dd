"""Showing that a test is flaky by running it under stress. `proving.prove` is the way in."""
