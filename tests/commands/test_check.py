import json
import math
from itertools import chain, combinations

import numpy as np
import pytest
from click.testing import CliRunner

import optsum
from optsum.cli.main import main
from optsum.objectives import Additive, FacilityLocation, FeatureBased, Oracle
from optsum.testing import assert_submodular


def subsets(items):
    items = list(items)
    return map(frozenset, chain.from_iterable(combinations(items, k) for k in range(len(items) + 1)))


def random_monotone(seed, n=5):
    """A convex or concave power of a sum, plus a maximum."""
    rng = np.random.default_rng(seed)
    first, second, power = rng.random(n), rng.random(n), rng.choice([0.5, 0.9, 1.3, 2])
    return lambda s: sum(first[j] for j in s) ** power + max((second[j] for j in s), default=0)


@pytest.mark.parametrize("seed", range(12))
def test_measures_and_bounds(seed):
    """The three measures equal their definitions, and greedy keeps the bounds that follow."""
    f, everything = random_monotone(seed), frozenset(range(5))
    nested = [(a, b) for b in subsets(everything) for a in subsets(b)]
    gains = [(f(a | {j}) - f(a), f(b | {j}) - f(b)) for a, b in nested for j in everything - b]
    joint = [sum(f(a | {j}) - f(a) for j in b - a) / (f(b) - f(a)) for a, b in nested if a != b]
    found = optsum.check(f, 5)
    assert found.exhaustive and found.monotone and found.submodular == all(a >= b for a, b in gains)
    assert found.curvature == pytest.approx(1 - min(b / a for a, b in gains))
    assert found.returns_ratio == pytest.approx(min(a / b for a, b in gains))
    assert found.submodularity_ratio == pytest.approx(min(joint))
    for costs, bound in zip(([1] * 5, [1, 1, 2, 3, 3]), found.bounds.values()):
        best = max(f(s) for s in subsets(everything) if sum(costs[j] for j in s) <= 3)
        assert optsum.solve(Oracle(f, 5), 3, costs, "greedy").value >= bound * best > 0


def test_known_bounds():
    """A sum has curvature 0, so greedy is optimal at equal costs; a spare item gives the classic bounds."""
    assert optsum.check(Additive([1, 2, 3])).bounds["equal_costs"] == pytest.approx(1)
    bounds = optsum.check(FacilityLocation([[1, 0], [1, 1]])).bounds
    assert list(bounds.values()) == pytest.approx([1 - 1 / math.e, (1 - 1 / math.e) / 2])


@pytest.mark.parametrize("n", [9, 80])
def test_minimal_counterexamples(n):
    """A bonus and a penalty hidden on three items each are found with no other item, by either method."""
    found = optsum.check(lambda s: len(s) + ({1, 4, 7} <= s) / 2, n)
    rise = found.counterexamples["submodular"]
    assert found.exhaustive == (n == 9) and found.monotone and rise.sets[-1] == [1, 4, 7]
    assert rise.values == [1, 2, 2, 3.5] and ("sampling" in str(found)) == (n == 80)
    assert bool(found.bounds) == found.exhaustive and found.submodularity_ratio <= 0.8
    loss = optsum.check(lambda s: len(s) - 2 * ({0, 2, 5} <= s), n).counterexamples["monotone"]
    assert loss.sets[-1] == [0, 2, 5] and loss.values == [2, 1]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_rounding_is_no_counterexample(scale):
    """True properties pass at any scale, and sampling measures a submodular function's curvature exactly."""
    rng = np.random.default_rng(0)
    form = scale * (FeatureBased(rng.random((8, 6))) + Additive(rng.random(8)))
    whole, sampled = optsum.check(form), optsum.check(form, exhaustive=False, samples=20)
    assert whole and sampled and 0 < whole.curvature < 1 and sampled.bounds == pytest.approx(whole.bounds)


def test_a_sample_gives_no_bound():
    """Finding no counterexample in a sample is not reported as a proof."""
    found = optsum.check(lambda s: len(s) ** 0.5, 40)
    assert found and not found.bounds and "submodular: no counterexample found" in str(found)


def test_assertion():
    """The assertion shows the counterexample, honours waivers, and does not pass NaN."""
    with pytest.raises(AssertionError, match=r"(?s)not submodular.*f\(\{0, 1\}\) = 4"):
        assert_submodular(lambda s: len(s) ** 2, 4)
    with pytest.raises(AssertionError, match="not normalized and not monotone"):
        assert_submodular(lambda s: 1 + len(s) * (4 - len(s)), 4)
    assert assert_submodular(
        lambda s: 1 + len(s) * (4 - len(s)), 4, monotone=False, normalized=False
    ).submodular
    with pytest.raises(AssertionError, match="not finite"):
        assert_submodular(lambda s: math.nan if s else 0, 30)


@pytest.mark.parametrize("n", [4, 200])
def test_false_claim(n):
    """A solver refuses an oracle that falsely claims submodularity, and the check names the claim."""
    oracle = Oracle(lambda s: len(s) ** 2, n, monotone=True, submodular=True)
    with pytest.raises(optsum.InputError, match="not submodular"):
        optsum.solve(oracle, 2, solver="greedy")
    assert "submodular: NO, although it is claimed" in str(optsum.check(oracle, samples=20))


def test_command(tmp_path):
    """A counterexample is quoted and gives status 1; a sound or skipped objective gives 0."""
    path = tmp_path / "notes.json"
    path.write_text(json.dumps({"sentences": ["Cats sleep long.", "Cats sleep well.", "Dogs bark."]}))

    def run(*arguments):
        return CliRunner().invoke(main, ["check", str(path), "--jobs", "1", *arguments])

    refuted = run("--objective", "-1*facility-location")
    assert (
        refuted.exit_code == 1 and "[0] Cats sleep long." in refuted.stdout and "exhaustive" in refuted.stdout
    )
    sound = run("--objective", "concepts", "--objective", "rouge", "--format", "jsonl")
    checked, skipped = map(json.loads, sound.stdout.splitlines())
    assert sound.exit_code == 0 and checked["submodular"] and skipped["status"] == "skipped"
