"""One description for each language. `grammar.py` says what they mean."""
