"""Taking frames and readings from a page while it is driven."""
