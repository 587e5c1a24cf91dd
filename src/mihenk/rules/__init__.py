"""Deterministic rules, one module each. `catalog` lists them and holds their text."""
