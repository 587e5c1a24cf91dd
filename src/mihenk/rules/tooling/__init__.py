"""What the rules about runners and checkers share: a file's two sides, and lenient values."""
