"""The review pipeline. `pipeline.review` and `scan.scan` return plain data."""
