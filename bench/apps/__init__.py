"""The audit on five open-source apps with planted faults. README.md has the method."""
