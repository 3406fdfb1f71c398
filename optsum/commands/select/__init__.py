"""Rows of a table, chosen for a plain goal."""
