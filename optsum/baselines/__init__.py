"""Procedures with no objective of their own, one module each."""
