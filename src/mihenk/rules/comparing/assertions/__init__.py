"""Comparing the assertions of a test that is on both sides of a change.

`edits` sets old checks against new ones, `loosening` says when one accepts more, `excuses` when a
lost one is no loss, and `guards` when one that remains cannot fail. `losses` reports the rest.
"""
