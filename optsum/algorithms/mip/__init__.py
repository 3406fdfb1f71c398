"""General MIP solvers, each fed the same neutral model."""
