"""The bound from a concave relaxation, for pairs, determinants and their sums with columns."""
