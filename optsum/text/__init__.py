"""Sentences, tokens, n-grams and similarities."""
