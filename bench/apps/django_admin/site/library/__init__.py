"""A lending library, kept in the admin."""
