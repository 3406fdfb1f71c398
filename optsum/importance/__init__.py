"""Peyrard's model of importance: a text's target distribution, the scores of summaries, and fitting."""

from optsum.importance.background import Background
from optsum.importance.fitting import fit
from optsum.importance.model import ImportanceModel

__all__ = ["Background", "ImportanceModel", "fit"]
