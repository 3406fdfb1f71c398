"""Checks on the shape of numeric instances. What the numbers mean is the objective's business."""

import math
from typing import Any

from optsum.errors import InputError

MATRICES = ("similarity", "distances", "points", "matrix", "features", "kernel", "covariance", "vectors")
DATA_KEYS = {"sets", "weights", *MATRICES}
MAX_ELEMENTS = 100_000_000


def checked_numeric(fields: dict[str, Any]) -> tuple[dict[str, Any], int | None]:
    """The objective and its data, matrices and weights as arrays; and the number of items, if it shows."""
    data = {key: value for key, value in fields.items() if value is not None}
    if not isinstance(data.get("objective"), str):
        raise InputError("'objective' must be a name, such as \"coverage\"")
    data["objective"] = data["objective"].strip().lower()
    if ".py" in data["objective"]:  # reading data must never run code
        raise InputError("'objective' must be a name; give a .py file with --objective")
    count = None
    for key, value in data.items():
        if key in MATRICES:
            data[key] = _array(value, key, 2)
            count = data[key].shape[0]
        elif key == "weights":
            data[key] = _array(value, key, 1)
        elif isinstance(value, float):
            _number(value, key)
    if "sets" in data:
        _check_sets(data["sets"], len(data["weights"]) if "weights" in data else None)
        count = len(data["sets"])
    if count == 0:
        raise InputError("there are no items")
    return data, count


def checked_costs(value: Any, count: int | None) -> tuple[float, ...]:
    values = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(values, list):
        raise InputError(f"'costs' must be a list of numbers, not {value!r:.40}")
    if count is not None and len(values) != count:
        raise InputError(f"{len(values)} costs for {count} items")
    return tuple(_amount(cost, f"costs[{index}]") for index, cost in enumerate(values))


def checked_budget(value: Any) -> float:
    return _amount(value, "budget")


def _amount(value: Any, place: str) -> float:
    number = _number(value, place)
    if number < 0:
        raise InputError(f"{place} is negative ({number:g})")
    return number


def _number(value: Any, place: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{place} must be a finite number, not {value!r:.40}")


def _array(value: Any, key: str, dimensions: int) -> Any:
    import numpy as np

    if isinstance(value, list):
        value = _from_lists(value, key, dimensions)
    if getattr(value, "ndim", None) != dimensions or value.dtype.kind not in "biuf":
        raise InputError(f"'{key}' must be {'a list of numbers' if dimensions == 1 else 'rows of numbers'}")
    dense = isinstance(value, np.ndarray)
    numbers = value if dense else value.data
    # The extremes show any NaN or infinity without a second array of this size.
    if numbers.size and not np.isfinite([numbers.min(), numbers.max()]).all():
        first = np.isfinite(numbers).argmin()
        at = np.unravel_index(first, value.shape) if dense else [axis[first] for axis in value.tocoo().coords]
        _number(float(numbers.flat[first]), key + "".join(f"[{index}]" for index in at))
    return value


def _from_lists(value: list, key: str, dimensions: int) -> Any:
    import numpy as np

    rows = {f"{key}[{index}]": row for index, row in enumerate(value)} if dimensions == 2 else {key: value}
    width = len(value[0]) if dimensions == 2 and value and isinstance(value[0], list) else len(value)
    converted = []
    for place, row in rows.items():
        if not isinstance(row, list):
            raise InputError(f"{place} must be a list of numbers, not {row!r:.40}")
        if len(row) != width:
            raise InputError(f"{place} has {len(row)} numbers, but {key}[0] has {width}")
        if not set(map(type, row)) <= {float}:
            row = [_number(cell, f"{place}[{index}]") for index, cell in enumerate(row)]
        converted.append(row)
    matrix = np.array(converted, dtype=float).reshape(len(rows), width)
    return matrix if dimensions == 2 else matrix[0]


def _check_sets(sets: Any, weights: int | None) -> None:
    if not isinstance(sets, list):
        raise InputError("'sets' must be a list with one list of element numbers an item")
    limit = MAX_ELEMENTS if weights is None else weights
    for index, members in enumerate(sets):
        if not isinstance(members, list):
            raise InputError(f"sets[{index}] must be a list of element numbers, not {members!r:.40}")
        for position, member in enumerate(members):
            if type(member) is float and member.is_integer():
                member = members[position] = int(member)
            if type(member) is not int or not 0 <= member < limit:
                why = "" if weights is None else f", as there are {weights} weights"
                raise InputError(
                    f"sets[{index}] holds {member!r:.40}; elements run from 0 to {limit - 1}{why}"
                )
