"""The answer in plain words, and the account of what did not go to plan."""

import pandas as pd

from optsum.report.blocks import Section, clipped, counted, fraction, number, percent, place, table
from optsum.report.proofs import self_bounded
from optsum.report.results import budgets_of, by, signature_parts


def _distance(frame: pd.DataFrame, leader: str | None) -> str:
    if leader is None:
        return "No approximate solver gave an answer, so there is no ratio to measure."
    own, name = frame[frame.solved & (frame.solver == leader)], clipped(leader, 60)
    if len(rated := own[own.ratio.notna()]):
        worst = rated.loc[rated.ratio.idxmin()]
        text = f"On {counted(len(rated), 'problem')} with a proven optimum, {name} "
        # A negative value has no ratio, yet it is worse than any run that has one.
        others = int((own.optimum.notna() & own.ratio.isna()).sum())
        aside = f" Another {counted(others, 'problem')} had no ratio; see the gaps." if others else ""
        if rated.optimal.all():
            return f"{text}always found it.{aside}"
        return text + (
            f"reached {percent(rated.ratio.mean())} of it on average and {percent(worst.ratio)} at worst. "
            f"It was optimal on {percent(rated.optimal.mean(), 0)} of them.{aside}"
        )
    if len(known := own[own.optimum.notna()]):
        return (
            f"On {counted(len(known), 'problem')} with a proven optimum, {name} found it on "
            f"{percent(known.optimal.mean(), 0)}. Ratios mean nothing there, so the report gives gaps."
        )
    if own.unproven.any():
        return (
            f"No optimum was proven. By the upper bounds, {name} reached at least "
            f"{percent(own.ratio_at_least.mean())} of it on average, and never less than "
            f"{percent(own.ratio_at_least.min())}."
        )
    return f"No optimum was proven or bounded, so the distance of {name} from it is unknown."


def _margin(frame: pd.DataFrame, leader: str | None) -> str:
    own = frame[(frame.solver == leader) & frame.ratio.notna()]
    if own.empty:
        return ""
    worst = own.loc[own.ratio.idxmin()]
    promise = percent(worst.guarantee) if worst.guarantee >= 0 else "nothing"
    text = f"On its worst run ({place(worst)}), theory promises {promise}."
    if own.optimal.all():
        weakest = own.guarantee.min()
        text = f"Its weakest guarantee was {percent(weakest)}." if weakest >= 0 else ""
    if len(bounded := self_bounded(own)):
        certified = percent(bounded.certified.mean())
        text += f" With no exact solver, its own bound would have certified {certified} on average."
    return text.strip()


def _caveats(frame: pd.DataFrame) -> str:
    promised = frame[frame.solved & frame.guarantee.notna()]
    undecided = int((~promised.held & ~promised.violated).sum())
    problems = by(frame[frame.solved], "problem").optimum.max()
    unproven, statuses = int(problems.isna().sum()), frame.status.value_counts()
    held = "all" if promised.held.all() and len(promised) > 1 else f"{promised.held.sum():,} of the"
    pending = f", and is undecided in {undecided:,}" if undecided else ""
    parts = []
    if len(promised):
        parts.append(f"The guarantee held in {held} {counted(len(promised), 'run')} that had one{pending}.")
    if unproven:
        total = counted(len(problems), "problem")
        parts.append(f"The optimum is unproven on {unproven:,} of {total}, for which no ratio is claimed.")
    if cut_short := int((frame.timed_out & ~frame.exact).sum()):
        parts.append(
            f"A time limit cut {counted(cut_short, 'approximate run')} short, which lowers the ratios."
        )
    for status, words in (("failed", "Failed"), ("skipped", "Skipped")):
        parts += [f"{words}: {counted(statuses[status], 'run')}."] if status in statuses else []
    return " ".join(parts)


def finding(frame: pd.DataFrame, leader: str | None, rouge: str) -> list[str]:
    """Paragraphs, the weightiest first."""
    headline = _distance(frame, leader)
    if violations := int(frame.violated.sum()):
        runs = counted(violations, "run")
        headline = f"A guarantee was violated in {runs}: a solver or a claimed property is wrong. {headline}"
    return [text for text in (headline, _margin(frame, leader), rouge, _caveats(frame)) if text]


def scope(frame: pd.DataFrame) -> str:
    counts = [counted(frame[column].nunique(), column) for column in ("instance", "objective", "solver")]
    budgets = budgets_of(frame)
    return " · ".join(filter(None, [*counts, counted(len(frame), "run"), budgets and f"budget {budgets}"]))


def trouble_section(frame: pd.DataFrame) -> Section:
    violations = (
        [place(row), row.solver, number(row.value), fraction(row.ratio), fraction(row.guarantee, 3)]
        for row in frame[frame.violated].itertuples()
    )
    header = ("Problem", "Solver", "Value", "Ratio", "Guarantee")
    blocks = table(
        "Runs below their own guarantee, measured against the best value found.", header, violations
    )
    for status, caption in (("failed", "Failed runs."), ("skipped", "Skipped runs.")):
        groups = by(frame[frame.status == status], "objective", "solver", "reason").instance.agg(
            ["first", "size"]
        )
        rows = ([*names, first, f"{size:,}"] for names, first, size in groups.itertuples())
        blocks += table(caption, ("Objective", "Solver", "Reason", "First instance", "Runs"), rows, 4)
    blocks = blocks or ["No run was skipped, failed or fell below its guarantee."]
    notes = by(frame[frame.note != ""], "objective", "note").size()
    rows = ([*names, f"{size:,}"] for names, size in notes.items())
    return Section(
        "Violations, failures and skips", blocks + table("Notes.", ("Objective", "Note", "Runs"), rows)
    )


def signature_section(frame: pd.DataFrame) -> Section:
    parts = zip(*map(signature_parts, frame.signature.unique()))
    named = zip(("Objective", "Solver", "Settings"), parts)
    rows = [
        [kind, text.replace("|", " | ")] for kind, texts in named for text in dict.fromkeys(texts) if text
    ]
    rows.append(["Budgets", budgets_of(frame)])
    caption = "Every parameter, setting and version behind these numbers."
    return Section("Signature", table(caption, ("Part", "Value"), rows))
