"""Trains the built-in weights of `salience` on the even-numbered half of each data set."""

import random
from collections.abc import Iterator

import numpy as np

from analysis.common import ROOT
from analysis.salience_data import half
from optsum.salience.features import BIGRAM_FEATURES, TRAITS, WORD_FEATURES
from optsum.salience.fitting import Example, example, fit_weights
from optsum.salience.model import Weights
from optsum.text.document import Document
from optsum.text.function_words import builtin_stopwords
from optsum.text.sentences import split_sentences
from optsum.text.tokens import words

# How many times a text counts: more where there are few texts, each with several references.
CORPORA = {
    "cnndm": 1.5,
    "realsumm": 1.5,
    "summeval": 2,
    "multinews": 1,
    "scitldr": 1,
    "opinosis": 5,
    "fewsum": 6,
    "qmsum": 0.7,
    "meetings": 1,
}
PENALTIES = {
    "any text": 1,
    "several documents": 100,
    "short documents": 30,
    "dialogue": 30,
    "size": 100,
    "one subject": 30,
    "query": 10,
}


def invented_query(document: Document, chance: random.Random) -> Example:
    """Only meetings have queries. For news, a few words of a reference's sentence ask for that sentence."""
    sentence = chance.choice(split_sentences(document.references[0]))
    content = [word for word in words(sentence) if word not in builtin_stopwords("en")]
    query = chance.sample(content, min(len(content), chance.randint(1, 4)))
    return example(document, " ".join(query), [sentence])


def examples() -> Iterator[Example]:
    chance = random.Random(0)
    for name, weight in CORPORA.items():
        for instance in half(name, "even"):
            document = Document(instance)
            yield example(document, instance.query, instance.references, weight)
            if name == "multinews":  # the opening of its long references is more like a usual summary
                yield example(document, "", [" ".join(instance.references[0].split()[:100])])
            if name in ("cnndm", "multinews"):
                yield invented_query(document, chance)


def main() -> None:
    zeros = Weights(*(np.zeros((len(names), len(TRAITS))) for names in (WORD_FEATURES, BIGRAM_FEATURES)))
    weights = fit_weights(list(examples()), zeros, np.array([PENALTIES[name] for name in TRAITS], float))
    weights.save(ROOT / "optsum" / "salience" / "weights.json", overwrite=True)
    print(f"Wrote the weights {weights.signature}.")


if __name__ == "__main__":
    main()
