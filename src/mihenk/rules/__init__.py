"""Deterministic rules. Each is a folder, named after its id.

`__init__.py` gives its family and severity, `rule.py` turns facts into hits, `text.toml` has its
words and `cases.md` its tests. `catalog` lists the rules, and `run` runs them.
"""
