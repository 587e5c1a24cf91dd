"""What the rules for flaky tests share."""
