"""The exact method for the cosine of a sum of vectors."""
