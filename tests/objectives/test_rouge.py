"""The ROUGE objectives against enumeration with the real metric."""

import random
from collections import Counter
from itertools import combinations, product

import pytest

from optsum.algorithms.problem import Run
from optsum.algorithms.search.overlap.dinkelbach import dinkelbach
from optsum.algorithms.solve import run_solver
from optsum.errors import InputError, NotApplicable
from optsum.forms.overlap import Overlap
from optsum.forms.separable import Separable
from optsum.instance import Instance
from optsum.io.instances import read_instances
from optsum.metrics.rouge import RougeSettings, rouge_array
from optsum.registry import find_objective, find_solver
from optsum.settings import Settings
from optsum.task import Task

VARIANTS = [
    (n, measure, references, cross)
    for n, measure, references, cross in product(
        ("1", "2", "3", "1+2"), ("recall", "f"), ("pooled", "best"), (False, True)
    )
    if not (cross and n in "13")
]


def name(variant):
    return "rouge:n={}:measure={}:references={}:cross={}".format(*variant)


def random_task(seed):
    """Few distinct words, so that clipping, ties, junctions, copies and empty sentences all occur."""
    chance = random.Random(seed)

    def text(least, most):
        return " ".join(chance.choices("abcdef"[: 3 + seed % 4], k=chance.randint(least, most)))

    sentences = [text(1, 4), *(text(0, 5) for _ in range(5))]
    sentences.insert(chance.randrange(6), chance.choice(sentences))
    references = tuple(text(1, 9) for _ in range(1 + seed % 3))
    rules = [{}, {}, {"min_length": 3}, {"include": (1,)}, {"max_items": 2}][seed % 5]
    unit, budget = chance.choice([("sentences", 3), ("sentences", 7), ("words", 7), ("words", 12)])
    return Task(
        Instance("x", sentences=tuple(sentences), references=references), Settings(unit=unit, **rules), budget
    )


def within_sentences(sentences, references, n, measure, mode):
    def grams(text):
        return Counter(zip(*(text.split()[start:] for start in range(n))))

    offered = sum(map(grams, sentences), Counter())
    parts = [((offered & grams(text)).total(), grams(text).total()) for text in references]
    if mode == "best":
        parts = [max(parts, key=lambda part: part[0] / max(part[1], 1))]
    hits, size = map(sum, zip(*parts))
    return hits and (hits / size if measure == "recall" else 2 * hits / (size + len(parts) * offered.total()))


def truth(task, variant):
    """Every feasible set's score: by the official metric wherever that defines it."""
    (n, measure, mode, cross), instance = variant, task.instance
    sets = [chosen for size in range(8) for chosen in combinations(range(7), size)]
    sets = list(filter(task.problem(find_objective("rouge")).feasible, sets))
    summaries, orders = [[instance.sentences[item] for item in chosen] for chosen in sets], n.split("+")
    if cross or n == "1":
        settings = RougeSettings(tuple(f"rouge-{order}" for order in orders), mode)
        scores = rouge_array(summaries, [instance.references] * len(sets), settings)
        return dict(zip(sets, scores[:, :, 2 * (measure == "f")].mean(axis=1)))
    return {
        chosen: sum(within_sentences(summary, instance.references, int(k), measure, mode) for k in orders)
        / len(orders)
        for chosen, summary in zip(sets, summaries)
    }


def by_dinkelbach(problem, run):
    return dinkelbach(problem.form, problem, run)


@pytest.mark.parametrize("variant", VARIANTS, ids=name)
def test_values_and_both_searches_match_enumeration(variant):
    """Each set has the metric's value, and the marginal search and Dinkelbach's both prove the best."""
    for seed in range(15):
        task = random_task(seed)
        problem, scores = task.problem(find_objective(name(variant))), truth(task, variant)
        assert [problem.value(chosen) for chosen in scores] == pytest.approx(list(scores.values()))
        for solver in [find_solver("exact").function, *[by_dinkelbach] * isinstance(problem.form, Overlap)]:
            result = run_solver(problem, solver)
            assert (result.status, result.value) == ("optimal", pytest.approx(max(scores.values()))), seed


@pytest.mark.parametrize("variant", [v for v in VARIANTS if v[0] == "1+2"], ids=name)
def test_integer_program_matches_enumeration(variant):
    """A MIP solver proves the same optimum, or says that there is no program."""
    for seed in (1, 2, 5):
        task = random_task(seed)
        if variant[1:3] == ("f", "best"):
            with pytest.raises(NotApplicable, match="no integer program"):
                task.solve(find_objective(name(variant)), find_solver("scip"))
            continue
        result = task.solve(find_objective(name(variant)), find_solver("scip"))
        assert (result.status, result.value) == ("optimal", pytest.approx(max(truth(task, variant).values())))


def test_only_pooled_recall_carries_a_guarantee():
    """Plain recall stays separable; greedy promises nothing on the rest."""
    task, greedy = random_task(1), find_solver("greedy")
    for objective in ("rouge", "rouge:n=1+2", "rouge:cross=true"):
        assert isinstance(task.problem(find_objective(objective)).form, Separable)
        assert task.solve(find_objective(objective), greedy).guarantee > 0.3
    for objective in ("rouge:measure=f", "rouge:references=best", "rouge:n=2:cross=true"):
        assert task.solve(find_objective(objective), greedy).guarantee is None


def test_a_stopped_search_claims_no_proof():
    """Out of time or within a gap, the bound still covers the optimum."""
    for seed in range(10):
        task, variant = random_task(5 * seed), ("1+2", "f", "pooled", True)
        problem, optimum = task.problem(find_objective(name(variant))), max(truth(task, variant).values())
        for run in (Run(deadline=0.0), Run(gap=0.3)):
            answer = by_dinkelbach(problem, run)
            reached = problem.value(answer.selected)
            assert (reached if answer.proven else max(answer.bound, reached)) >= optimum - 1e-12


@pytest.mark.parametrize("objective", ["rouge:n=0", "rouge:n=1+3", "rouge:n=x", "rouge:n=3:cross=true"])
def test_bad_parameters_are_refused(objective):
    """An order that does not exist is named."""
    with pytest.raises(InputError, match="rouge:"):
        random_task(0).problem(find_objective(objective))


def test_searches_agree_on_real_topics(shared):
    """On Opinosis, Dinkelbach's optimum is that of the marginal search, which shares no bound with it."""
    for instance in list(read_instances([shared / "data/opinosis"]))[::10]:
        for cross in ("false", "true"):
            problem = Task(instance, budget=25).problem(
                find_objective(f"rouge:n=1+2:measure=f:cross={cross}")
            )
            ours, other = (
                run_solver(problem, s) for s in (by_dinkelbach, find_solver("search:bound=marginal").function)
            )
            assert (ours.status, other.status, ours.value) == (
                "optimal",
                "optimal",
                pytest.approx(other.value),
            )
