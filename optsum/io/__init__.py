"""Instances in, rows out."""
