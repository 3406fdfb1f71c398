"""`generate`: random, worst-case and adversarial instances."""
