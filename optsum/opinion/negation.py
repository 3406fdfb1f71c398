"""Which words of an English clause a negation turns round."""

import re
from collections.abc import Sequence

_REACH = 3  # words
_AUXILIARY = r"(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|would|should|must|need)n"
# The tokenizer cuts "isn't" and "is n't" at the apostrophe, and so leaves a t like that of T-shirt or AT&T.
_NEGATION = re.compile(
    rf"\b(?:not|no|never|cannot|without|hardly|barely|scarcely|neither|nor|(?:{_AUXILIARY}|n) ?t)\b"
)
# After these the negation only stresses what follows: "not just good", "couldn't be better".
_STRESS = re.compile(r" (?:only|just|merely|wait|(?:be|been|have been) (?:better|happier|worse|more))\b")
# These use the negation up: "no doubt great", "never fails to impress", "no-nonsense".
_ABSORBED = re.compile(
    r"(?: a| any)? (?:doubts?|question|wonder|matter|denying|(?:fail|cease)s? to"
    r"|nonsense|frills|brainer|ending)\b"
)


def negation_scopes(tokens: Sequence[str]) -> tuple[set[int], set[int]]:
    """The places of the negations themselves, and of the words that they negate.

    >>> negation_scopes(["it", "won", "t", "work"])
    ({1, 2}, {3})
    """
    text, negations, negated = " ".join(tokens), set[int](), set[int]()
    for match in _NEGATION.finditer(text):
        first, after = text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1
        negations.update(range(first, after))
        if not _STRESS.match(text, match.end()):
            absorbed = _ABSORBED.match(text, match.end())
            reach = absorbed[0].count(" ") if absorbed else _REACH
            negated.update(range(after, min(after + reach, len(tokens))))
    return negations, negated
