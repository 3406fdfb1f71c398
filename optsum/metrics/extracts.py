"""A document's sentences and references as token numbers, to score its extracts with no second reading."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from optsum.metrics.numbering import cut_into_words, lexicon
from optsum.metrics.overlap import combine, overlaps
from optsum.metrics.settings import MEASURES
from optsum.metrics.texts import as_lines
from optsum.text.document import Document

_NAMES = ("rouge-1", "rouge-2", "rouge-l")
_MEASURES = np.array([MEASURES.index(name) for name in _NAMES])


class Extracts:
    """Text t is tokens[bounds[t]:bounds[t + 1]]; the first n are the sentences, and the rest references."""

    def __init__(self, document: Document) -> None:
        settings, language, self.n = document.settings, document.scoring_language, len(document.sentences)
        texts = [*document.sentences, *map(as_lines, document.references)]
        texts = cut_into_words(texts, language, settings.characters)
        self.tokens, self._lines, self._first_lines = lexicon(settings, language).number(texts)
        self.bounds = self._lines[self._first_lines]

    def scores(self, selected: Sequence[int], best: bool = False) -> dict[str, dict[str, float]]:
        """The official ROUGE-1, 2 and L of these sentences, in the order given."""
        bounds, first_lines = self.bounds.tolist(), self._first_lines[self.n :].tolist()
        parts = [self.tokens[bounds[item] : bounds[item + 1]] for item in selected]
        lines = list(accumulate(map(len, parts), initial=0))
        shift = lines.pop() - bounds[self.n]
        lines += [start + shift for start in self._lines[first_lines[0] :].tolist()]
        texts = [0, *[line - first_lines[0] + len(parts) for line in first_lines]]
        tokens, records = (
            np.concatenate([*parts, self.tokens[bounds[self.n] :]]),
            np.array([0, len(texts) - 1]),
        )
        vocabulary = len(self.tokens) + 1
        counts = overlaps(tokens, np.array(lines), np.array(texts), records, 0, vocabulary, _MEASURES)
        scores = combine(counts, records, _MEASURES, best)[0].tolist()
        return {name: {"r": r, "p": p, "f": f} for name, (r, p, f) in zip(_NAMES, scores)}


def extracts(document: Document) -> Extracts:
    """Made once for each document, as its objective and its scores ask in turn."""
    return document.once((Extracts,), lambda: Extracts(document))
