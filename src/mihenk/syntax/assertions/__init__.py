"""The one reader of assertions.

`finding` says what is an assertion, and `reading` what it compares, whatever its style. `claims`
turns that into plain data, `guards` finds what may keep it from failing, and `listing` gives all
of a test's, with those of the helpers that it calls.
"""
