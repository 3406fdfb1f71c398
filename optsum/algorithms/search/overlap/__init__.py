"""The exact method for ROUGE where it is not submodular: F scores, and bigrams across sentences."""
