"""Each sentence's subjectivity, polarity and aspect."""

import re
from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from optsum.opinion.aspects import GENERAL, Aspects, find_aspects
from optsum.opinion.lexicon import Lexicon, default_lexicon
from optsum.opinion.phrases import Phrases
from optsum.task import Task
from optsum.text.document import Document

NO_OPINIONS = "The text has no opinion words that the lexicon knows (see --lexicon), so they played no part."
POLARITIES = {1: "positive", 0: "neutral", -1: "negative"}
_NEGATION = re.compile(
    r"not|no|never|t|cannot|without|hardly|neither|nor|(?:do|does|did|is|was|ca|wo|were)nt"
)
_NEGATION_REACH = 3  # words, within a clause
_CLAUSE_END = re.compile(r"[,;:!?.()]|\bbut\b|\bnot only\b", re.IGNORECASE)


class Opinions:
    def __init__(self, document: Document, lexicon: Lexicon | None, aspects: Aspects | None) -> None:
        self._document, self.lexicon, self._given = document, lexicon or default_lexicon(), aspects
        positive, negative = np.array([self._scores(sentence) for sentence in document.sentences]).T
        self.subjectivity = positive + negative
        self.balance = positive - negative
        self.signs = np.sign(self.balance) * (np.abs(self.balance) > 1e-9 * self.subjectivity)

    def _scores(self, sentence: str) -> list[float]:
        """The sums of positive and negative scores; an English negation swaps those of the next words."""
        sums, tokenize = [0.0, 0.0], self._document.tokenize
        for clause in _CLAUSE_END.split(sentence):
            tokens = tokenize(clause, stem=False)
            for place, (positive, negative) in self.lexicon.find(tokens, tokenize(clause)):
                before = tokens[max(place - _NEGATION_REACH, 0) : place]
                negated = self._document.language == "en" and any(map(_NEGATION.fullmatch, before))
                sums[negated] += positive
                sums[not negated] += negative
        return sums

    @property
    def polarities(self) -> list[str]:
        return [POLARITIES[int(sign)] for sign in self.signs]

    @cached_property
    def ontology(self) -> Aspects:
        return self._given or find_aspects(self._document, self.lexicon)

    @cached_property
    def aspects(self) -> list[str]:
        """For each sentence the aspect with the most cues in it, or of several the first listed."""
        listed, tokenize = list(self.ontology.cues.items()), self._document.tokenize
        cues = Phrases({" ".join(tokenize(cue)): k for k in range(len(listed))[::-1] for cue in listed[k][1]})
        hits = (Counter(sorted(k for _, k in cues.find(tokens))) for tokens in self._document.tokens())
        return [listed[counts.most_common(1)[0][0]][0] if counts else GENERAL for counts in hits]


_opinions = lru_cache(1)(Opinions)


def opinions(task: Task) -> Opinions:
    """Worked out once for consecutive objectives and baselines on a document."""
    return _opinions(task.document, task.settings.lexicon, task.settings.aspects)
