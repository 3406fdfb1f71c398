"""Local search for long selections under plain coverage."""
