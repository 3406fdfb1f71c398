"""The Lagrangian bound for separable forms. docs/exact.md derives it and each of its rules."""
