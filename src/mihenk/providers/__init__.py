"""Models, behind one narrow interface (`base`). `registry.connect` gives the chosen one."""
