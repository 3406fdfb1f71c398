"""Each sentence's subjectivity, polarity and aspect."""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from optsum.opinion.aspects import GENERAL, Aspects, find_aspects
from optsum.opinion.lexicon import Lexicon, default_lexicon
from optsum.opinion.negation import negation_scopes
from optsum.opinion.phrases import Phrases
from optsum.task import Task
from optsum.text.document import Document
from optsum.text.function_words import builtin_stopwords

NO_OPINIONS = "The text has no opinion words that the lexicon knows (see --lexicon), so they played no part."
POLARITIES = {1: "positive", 0: "neutral", -1: "negative"}
# Stop words that a lexicon may well mean, as one for market news does.
_DIRECTIONS = frozenset(["above", "against", "below", "down", "over", "under", "up"])
_CLAUSE_END = re.compile(r"[,;:!?.()]|\bbut\b", re.IGNORECASE)


class Opinions:
    """A document's opinions under a lexicon and aspects; None stands for the defaults."""

    def __init__(self, document: Document, lexicon: Lexicon | None, aspects: Aspects | None) -> None:
        self._document, self.lexicon, self._given = document, lexicon or default_lexicon(), aspects
        self._function_words = builtin_stopwords(document.language) - _DIRECTIONS
        positive, negative = np.array([self._scores(sentence) for sentence in document.sentences]).T
        self.subjectivity = positive + negative
        self.balance = positive - negative
        self.signs = np.where(np.abs(self.balance) > 1e-9 * self.subjectivity, np.sign(self.balance), 0)

    def _scores(self, sentence: str) -> tuple[float, float]:
        """The sums of positive and negative scores; an English negation swaps those of the next words."""
        positive_sum, negative_sum, tokenize = 0.0, 0.0, self._document.tokenize
        for clause in filter(None, _CLAUSE_END.split(sentence)):
            tokens = tokenize(clause, stem=False)
            if not (found := list(self.lexicon.find(tokens, tokenize(clause)))):
                continue
            negations, negated = negation_scopes(tokens if self._document.language == "en" else ())
            for place, size, (positive, negative) in found:
                # SentiWordNet scores rare senses of "a", "have" and "not", which would swamp the rest.
                if size == 1 and (place in negations or tokens[place] in self._function_words):
                    continue
                if place in negated:
                    positive, negative = negative, positive
                positive_sum += positive
                negative_sum += negative
        return positive_sum, negative_sum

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
        places: dict[str, int] = {}
        for place, (_, own) in enumerate(listed):
            for cue in own:
                places.setdefault(" ".join(tokenize(cue)), place)
        cues = Phrases(places)
        hits = (Counter(sorted(k for _, _, k in cues.find(tokens))) for tokens in self._document.tokens())
        return [listed[counts.most_common(1)[0][0]][0] if counts else GENERAL for counts in hits]


def opinions(task: Task) -> Opinions:
    """Worked out once for all objectives and baselines on the task's document."""
    document, lexicon, aspects = task.document, task.settings.lexicon, task.settings.aspects
    return document.once((Opinions, lexicon, aspects), lambda: Opinions(document, lexicon, aspects))
