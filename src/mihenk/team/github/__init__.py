"""Reviewing a GitHub pull request, and keeping one review of it up to date."""
