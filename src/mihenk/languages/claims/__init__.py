"""Assertions of any style as claims: a subject, and what is demanded of it.

`chains` reads the calls of assertion libraries and `comparisons` plain conditions. `matchers`
says what each demands; `errors`, `mocks` and `tolerances` add what their arguments do.
"""
