"""One module a stress. Each is something that a real machine does to a test."""
