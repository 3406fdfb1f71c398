"""The problem whose items are phrases, and its answers as text."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Constraints, Problem
from optsum.errors import InputError, NotApplicable
from optsum.forms.compression import Chains, Compression, arc_ends
from optsum.forms.functions import Additive
from optsum.io.alignments import UNSPACED, join_words
from optsum.jit.kernel import Floats, Ints
from optsum.task import Task
from optsum.text.tokens import length
from optsum.translation.scores import Scores
from optsum.translation.segmentation import Sentence

MAX_JUNCTIONS = 10_000_000
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DANGLING = " ,;:，、；："


class CompressedText(Compression):
    def __init__(self, scores: Scores, lengths: Ints, keep: float) -> None:
        count, sizes = len(scores.sentences), np.diff(scores.bounds)
        if (sizes * (sizes - 1) // 2).sum() > MAX_JUNCTIONS:
            raise InputError(
                f"compression weighs all pairs of a sentence's phrases, here over {MAX_JUNCTIONS:,}; "
                f"the longest sentence has {sizes.max():,} phrases"
            )
        before, after, offsets = arc_ends(scores.bounds + count)
        least = np.maximum(np.ceil(keep * np.bincount(scores.owners, lengths, count) - 1e-9), 1)
        owners, arcs = (
            np.append(np.arange(count), scores.owners),
            scores.junctions(before - count, after - count),
        )
        super().__init__(
            scores.damped(count + np.arange(len(lengths)), np.append(np.zeros(count), scores.inner)),
            Chains(scores.bounds + count, owners, offsets, arcs, np.append(least, lengths)),
        )
        self.text, self.keep = scores, keep

    def describe(self, selected: list[int]) -> dict[str, Any]:
        """`selected` becomes the sentences used, and `phrases` lists what each of them kept."""
        kept: dict[int, list[dict[str, Any]]] = {}
        for item in selected:
            if item >= self.sentence_count:
                sentence = int(self.chains.owners[item])
                target, source, start, end = self.text.phrases[item - self.sentence_count]
                index = item - int(self.chains.bounds[sentence])
                phrase = {"index": index, "target": target, "source": source, "span": [start, end - 1]}
                kept.setdefault(sentence, []).append(phrase)
        texts = []
        for sentence, phrases in kept.items():
            whole, text = self.text.sentences[sentence], join_words(phrase["target"] for phrase in phrases)
            if len(phrases) < len(whole.phrases):
                text = text.strip(_DANGLING) or text
            texts.append(text + whole.closing)
        fields = {"selected": list(kept), "sentences": texts, "phrases": list(kept.values())}
        return fields | {"items": self.sentence_count}


def _lengths(sentence: Sentence, unit: str, language: str) -> list[int]:
    """What the sentence costs by itself, and then each phrase with any space that it could need."""
    texts = [phrase.target for phrase in sentence.phrases]
    if unit in ("words", "sentences"):
        stop_is_a_word = sentence.closing[:1] == " " and language not in ("ja", "zh")
        opening = 1 if unit == "sentences" or stop_is_a_word else 0
        return [opening, *(max(length(text, "words", language), 1) for text in texts)]
    closing = length(sentence.closing, unit)
    if not any(_UNSPACED.match(text[0]) or _UNSPACED.match(text[-1]) for text in texts):
        return [max(closing - 1, 0), *(length(text, unit) + 1 for text in texts)]  # the first needs none
    lengths, open_end = [closing], False
    for text in texts:
        space = 1 if open_end and not _UNSPACED.match(text[0]) else 0
        lengths.append(length(text, unit) + space)
        open_end = open_end or not _UNSPACED.match(text[-1])
    return lengths


def phrase_lengths(task: Task, sentences: list[Sentence]) -> tuple[Ints, Ints]:
    """The cost of using each sentence, and each phrase's length: in words if the budget counts sentences."""
    if task.unit == "cost":
        raise NotApplicable("the instance's own costs say nothing of phrases; give --unit")
    rows = [_lengths(sentence, task.unit, task.document.language) for sentence in sentences]
    return np.array([row[0] for row in rows]), np.array([n for row in rows for n in row[1:]], dtype=np.int64)


def compressive_problem(task: Task, form: CompressedText, openings: Ints | Floats) -> Problem:
    """The task's constraints are on sentences, except for a minimum length."""
    count, rules = form.sentence_count, task.constraints
    if any(name in ("words", "chars", "bytes") for name, _ in task.settings.limits):
        raise NotApplicable("a further budget on length does not apply where sentences are compressed")
    phrase_costs = np.zeros(form.n - count) if task.unit == "sentences" else form.chains.lengths[count:]
    costs = np.append(openings, phrase_costs)
    problem = Problem(form, task.budget, costs, Constraints(min_cost=rules.get("min_cost")))
    problem = problem.limiting(sparse.csr_array(form.ties(), shape=(2 * count, form.n)), np.zeros(2 * count))
    sentences = Problem(Additive(np.zeros(count)), task.budget, 0.0, rules | Constraints(min_cost=None))
    space = sentences.space
    if len(space.limits):
        rows = sparse.csr_array(sentences.side_matrix())
        rows.resize((len(space.limits), form.n))
        problem = problem.limiting(rows, space.limits)
    return problem.fixing(space.forced.tolist(), rules.get("exclude") or ())
