"""Drives a page in Chromium with stepped time, and measures what it painted."""
