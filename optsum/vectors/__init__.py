"""Vectors for words and sentences: from a file, a model, the text itself, or the built-in ones."""

from optsum.vectors.source import Embeddings
from optsum.vectors.text import embed

__all__ = ["Embeddings", "embed"]
