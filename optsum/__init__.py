"""The proven optimum beside the greedy answer, for budgeted subset selection."""

__version__ = "0.1.0"
