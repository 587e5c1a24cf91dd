"""One module a format. Each returns text."""
