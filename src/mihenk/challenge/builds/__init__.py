"""Building the source in the copy, for tests that run its built output."""
