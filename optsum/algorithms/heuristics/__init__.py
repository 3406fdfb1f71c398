"""Solvers that prove no optimum: greedy and its kin, enumeration of seeds, local search."""
