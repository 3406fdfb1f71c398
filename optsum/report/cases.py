"""The worst instances, with the approximate and an optimal answer side by side."""

import math
from typing import Any

import pandas as pd

from optsum.report.blocks import Case, Pick, Section, Summary, clipped, number, percent, place
from optsum.report.results import by

_CASES, _PICKS = 6, 16


def _summary(
    heading: str, items: list[int], texts: dict[int, str], *, shared: list[int], wrong: int | None = None
) -> Summary:
    """A long list is cut to the part around the step that went `wrong`."""
    marks, picks = dict.fromkeys(shared, "shared"), []
    first = max(0, min(wrong or 0, len(items)) - _PICKS)
    for step, item in enumerate(items[first : first + _PICKS], first + 1):
        mark = "wrong" if step == wrong else marks.get(item, "")
        picks.append(Pick(step, item, clipped(texts.get(item, ""), 500), mark))
    return Summary(heading, picks, len(items) - len(picks))


def _texts(selected: list[int], sentences: list[str] | None) -> dict[int, str]:
    return dict(zip(selected, sentences)) if sentences and len(sentences) == len(selected) else {}


def _diagnosis(row: Any, order: list[int], optimal: list[int]) -> tuple[str, int | None]:
    """In words, and the step to mark. Only a traced row rules out every tied optimum."""
    if row.misstep is None:
        step = next((step for step, item in enumerate(order, 1) if item not in optimal), None)
        if step is None:
            return "All its picks lie in this optimum: it stopped too soon.", None
        return (
            f"Step {step} is its first pick outside this optimum. If other sets tie for the optimum, "
            "the real mistake may come later; compare --missteps settles that."
        ), None
    step, reachable, *_ = row.misstep
    if not 1 <= step <= len(order):
        return "All its picks lie in an optimal set: it stopped too soon.", None
    picks = "" if step == 1 else " together with the earlier picks"
    text = f"It went wrong at step {step}: no optimal set holds item {order[step - 1]}{picks}."
    if not math.isnan(reachable):
        text += f" From there, the best that could be reached was {number(reachable)}."
    return text, step


def _case(row: Any, best: Any, quote: bool) -> Case:
    selected = row.selected or []
    optimal, sentences = row.misstep[2:] if row.misstep else (best.selected or [], best.sentences)
    in_order = bool(row.stepwise) and sorted(row.order or ()) == selected
    order = row.order or [] if in_order else selected
    diagnosis, wrong = _diagnosis(row, order, optimal) if in_order else ("", None)
    own_texts, best_texts = (
        (_texts(selected, row.sentences), _texts(optimal, sentences)) if quote else ({}, {})
    )
    solver = clipped(row.solver, 60)
    found = _summary(f"{solver}: {number(row.value)}", order, own_texts, shared=optimal, wrong=wrong)
    optimum = _summary(f"An optimum: {number(row.optimum)}", optimal, best_texts, shared=selected)
    sides = (found._replace(numbered=in_order), optimum)
    if math.isnan(row.ratio):
        verdict = f"{solver} fell {number(row.optimum - row.value, 3)} short of the optimum."
    else:
        verdict = f"{solver} reached {percent(row.ratio)} of the optimum"
        verdict += "." if math.isnan(row.guarantee) else f", against a guarantee of {percent(row.guarantee)}."
    return Case(place(row), f"{verdict} {diagnosis}".strip(), sides)


def case_section(frame: pd.DataFrame, leader: str | None, quote: bool) -> Section:
    section = Section("The worst instances")
    optima = frame[frame.status == "optimal"].drop_duplicates("problem").set_index("problem")
    missed = frame[frame.solved & ~frame.optimal & frame.optimum.notna() & frame.problem.isin(optima.index)]
    missed = missed.sort_values(["ratio", "gap"], ascending=[True, False])
    whose = ""
    if (leading := missed.solver == leader).any():  # baselines such as `random` would crowd out its mistakes
        whose = f" of {leader} (and the very worst that had a guarantee)"
        promised = missed.index[missed.guarantee.notna()]
        missed = missed[leading | missed.index.isin(promised[:1])]
    missed = missed.drop_duplicates(["instance", "objective"])
    if missed.empty:
        return Section(section.title, ["No run is known to fall short of a proven optimum."])
    turns = missed.assign(turn=by(missed, "objective").cumcount()).sort_values("turn", kind="stable")
    chosen = missed[missed.index.isin(turns.index[:_CASES])]
    section.blocks.append(
        f"The worst runs{whose}, taking the objectives in turn. "
        "Items are numbered from 0. A greedy solver's are listed as it picked them; a list of one may come "
        "from its best-single-item step."
    )
    section.blocks += [_case(row, optima.loc[row.problem], quote) for row in chosen.itertuples()]
    return section
