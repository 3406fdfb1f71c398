"""Planes above log-determinants, for the concave bound. docs/determinants.md derives them."""
