"""`compare`: every instance x objective x budget x solver."""
