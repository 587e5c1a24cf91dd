"""What the rules that compare the two sides of a change share."""
