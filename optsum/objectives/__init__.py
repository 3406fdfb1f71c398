"""One module for each objective."""
