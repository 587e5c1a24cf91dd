"""The review where a team works: hooks, coding agents, pull requests and first use."""
