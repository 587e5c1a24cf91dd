"""Settings: which exist (`keys`), where they come from (`settings`) and changing them (`edit`)."""
