"""Scores of a summary against its references."""
