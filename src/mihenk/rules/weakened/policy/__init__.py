"""The standard that a change is judged by: settings, ignored paths, baseline, rubrics, guidance."""
