"""Runs over many instances."""
