"""Facts from source code. No other package sees a syntax tree."""
