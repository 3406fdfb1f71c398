"""Every setting behind a number, as one line of text."""

from hashlib import sha256
from typing import Any


def show(value: Any) -> str:
    """A setting as signatures and `optsum list` spell it. A loaded resource gives its own `signature`."""
    if hasattr(value, "signature"):
        return str(value.signature)
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, frozenset):
        return "#" + sha256(repr(sorted(value)).encode()).hexdigest()[:8]
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return "auto" if value is None else str(value)


class Signature(str):
    """`key:value` parts joined by `|`. It is a string, so rows store it as it is.

    >>> signature = Signature.of(solver="greedy:r=1") | Signature.of(time_limit=2.5)
    >>> signature, Signature(signature).get("solver"), signature.without("solver")
    ('solver:greedy:r=1|time-limit:2.5', 'greedy:r=1', 'time-limit:2.5')
    """

    @classmethod
    def of(cls, **parts: object) -> "Signature":
        """The `parts` in the order given; an underscore in a key becomes a hyphen."""
        return cls("|".join(f"{key.replace('_', '-')}:{show(value)}" for key, value in parts.items()))

    def __or__(self, other: str) -> "Signature":
        return Signature(f"{self}|{other}" if self and other else self or other)

    @property
    def parts(self) -> list[tuple[str, str]]:
        """The keys and values in order. A key can occur more than once."""
        pairs = (part.partition(":") for part in self.split("|") if part)
        return [(key, value) for key, _, value in pairs]

    def get(self, key: str) -> str:
        """The first value of `key`, or "" if there is none."""
        return next((value for name, value in self.parts if name == key), "")

    def without(self, *keys: str) -> "Signature":
        """The same signature with the parts under `keys` left out."""
        return Signature("|".join(part for part in self.split("|") if part.partition(":")[0] not in keys))
