"""Taking a repository from nothing to gated: what `mihenk init` does."""
