"""How much each sentence has to do with a query."""

import numpy as np

from optsum.text.document import Document
from optsum.text.standalone import cues, standing


def query_matches(document: Document, query: str) -> tuple[np.ndarray, np.ndarray]:
    """Which sentences hold each of the query's words that the text has (words x sentences), and their idf.

    Words that only ask, such as "summarize", are left out, and so are speakers' names if others remain.
    """
    asking = document.tokenize(cues()["asking"]) if len(query.split()) > 2 else []
    wanted = set(document.tokenize(query, drop_stopwords=True)).difference(asking)
    shared = [wanted.intersection(tokens) for tokens in document.tokens()]
    found = set().union(*shared)
    names = document.tokenize(" ".join(standing(document).named_in(query)))
    words = sorted(found.difference(names) or found)
    holds = np.array([[word in own for own in shared] for word in words], float).reshape(-1, len(shared))
    return holds, np.log((1 + len(shared)) / holds.sum(axis=1))


def query_relevance(document: Document, query: str) -> np.ndarray | None:
    """Each sentence's idf-weighted overlap with the query, the best being 1; None if no word is shared.

    >>> from optsum.instance import Instance
    >>> document = Document(Instance("storm", sentences=("Rain fell.", "The ferries waited.")))
    >>> query_relevance(document, "the ferry").tolist()
    [0.0, 1.0]
    """
    holds, idf = query_matches(document, query)
    overlap = idf @ holds
    return overlap / overlap.max() if len(idf) else None
