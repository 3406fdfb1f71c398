"""Phrase-based summarization, across languages or in one (Yao, Wan and Xiao 2015)."""
