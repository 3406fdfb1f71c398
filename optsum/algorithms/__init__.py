"""Solvers, each written once for all forms."""
