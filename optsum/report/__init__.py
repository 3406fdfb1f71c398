"""The bound-analysis report, from result rows alone."""
