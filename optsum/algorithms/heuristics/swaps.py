"""Swap search for facility location of any size, on lists that are cut short below the chosen items."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy import sparse

from optsum.algorithms.heuristics.samples import by_weight, central, spread, tour
from optsum.algorithms.heuristics.swap_descent import Plan, search_lists
from optsum.algorithms.heuristics.swap_moves import as_lists
from optsum.algorithms.heuristics.tiled_greedy import gain_bound
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.queue import new_seed
from optsum.forms.facilities import Facilities, SparseEntries
from optsum.forms.tiles import Tiles
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Ints, frozen

T = {
    "depth": 3,
    "share": 30,
    "cols": 40,
    "mincols": 600,
    "items": 10,
    "minitems": 200,
    "k1": 0.3,
    "k2": 0.2,
    "rounds": 3,
    "cand": 8,
    "per": 24,
}
_FEW_ENTRIES, _MOST_ENTRIES = 200_000, 16_000_000  # in the lists of one round
_KICK_ROWS = 100  # about the visits of one kick, in units of items times columns of one cluster
_MOST_PAIRS = 1e9  # that one round may work out


def applies(problem: Problem) -> bool:
    """Whether the function is facility location, with an additive term at most."""
    facilities = problem.form.facilities
    return facilities is not None and facilities.pure and problem.n > 0


class _Search:
    """A set that rounds of swaps improve. It stays whole when a deadline ends a round with TimeoutError."""

    def __init__(self, problem: Problem, run: Run, start: Sequence[int]) -> None:
        assert problem.form.facilities is not None
        self.problem, self.run, self.facilities = problem, run, problem.form.facilities
        self.random, self.seed = np.random.default_rng(run.seed), new_seed(run.seed)
        space, start = problem.space, np.asarray(start, dtype=np.int64)
        self.selected: Ints = np.union1d(start[space.allowed[start]], space.forced)
        self.allowed = np.flatnonzero(space.allowed)
        part, *others = self.facilities.parts
        self.whole = part if isinstance(part, SparseEntries) and not others else None

    def on_lists(self, lists: SparseEntries, view: Facilities, items: Ints, **changes: object) -> None:
        """One compiled search, in which `items` and the members may move."""
        movable = np.union1d(items, self.selected)
        candidates = self.random.permutation(movable[self.problem.space.allowed[movable]])
        weights, additive = frozen(view.weights), frozen(view.additive)
        plan = Plan(
            weights, additive, self.selected, candidates, view.n, True, 0.0, self.seed, self.run.deadline
        )
        plan = plan._replace(**changes)  # type: ignore[arg-type]
        columns = lists.by_column if plan.swapping else sparse.csc_array(lists.matrix.shape)
        rows, space = as_lists(lists.matrix), self.problem.space
        selected, timed_out = run_kernel(search_lists, rows, as_lists(columns), space, plan)
        self.selected = np.sort(selected)
        if timed_out:
            raise TimeoutError

    def cut_lists(self, view: Facilities, items: Ints, depth: int, deadline: float) -> SparseEntries:
        """The entries of `items` and the members, down to each column's member of rank `depth`."""
        levels = view.levels(self.selected, depth, deadline)
        return SparseEntries(view.lists(levels, np.union1d(items, self.selected), deadline))

    def swap(self, view: Facilities, items: Ints, kick_work: float = 0.0) -> int:
        """One round; how many members are new."""
        before, lists = self.selected, self.cut_lists(view, items, T["depth"], self.run.deadline)
        self.on_lists(lists, view, items, kick_work=float(kick_work))
        return len(np.setdiff1d(self.selected, before, assume_unique=True))

    def most_candidates(self, view: Facilities, entries: float) -> int:
        """How many items one round can take."""
        row = view.width * min(T["depth"] / max(len(self.selected), 1), 1)
        pairs = math.inf if all(part.spatial for part in view.parts) else _MOST_PAIRS
        return max(int(min(entries / row, pairs / view.width)), 1)

    def descend(self, kick_work: float) -> None:
        """To a set that no swap with any item improves."""
        if self.whole:
            self.on_lists(self.whole, self.facilities, self.allowed, kick_work=float(kick_work))
            return
        changed = 1
        while changed:
            shares = len(self.allowed) // self.most_candidates(self.facilities, _MOST_ENTRIES) + 1
            batches = np.array_split(self.random.permutation(self.allowed), shares)
            changed = sum(self.swap(self.facilities, items, kick_work / shares) for items in batches)
            kick_work = 0.0

    def sample(self, order: Ints, count: int) -> Facilities:
        """About this many columns, which stand for all."""
        view = self.facilities.rough
        if 2 * count > view.width or not view.weights.any():
            return view
        columns = order if view.width == view.n else self.random.permutation(view.width)
        return view.among(*by_weight(columns, view.weights, count, self.random))

    def grow(self, order: Ints) -> None:
        """Greedy on samples that grow with the set. If time runs out, any items that fit fill it."""
        try:
            self._grow_on_samples(order)
        except TimeoutError:
            view = self.facilities
            nothing = SparseEntries(sparse.csr_array((view.n, view.width)))
            harmless = frozen(np.where(view.additive < 0, 0.0, 1.0))
            self.on_lists(nothing, view, self.allowed, additive=harmless, swapping=False, deadline=math.inf)

    def _grow_on_samples(self, order: Ints) -> None:
        space, deadline = self.problem.space, self.run.hard_deadline
        items = order[space.allowed[order]]
        fitting = np.searchsorted(np.sort(space.costs[items]).cumsum(), space.capacity, side="right")
        most, target = int(fitting) + len(space.forced), len(self.selected)
        while len(self.selected) == target < most:
            target = min(max(5 * target, 16), most)
            view = self.sample(order, max(T["cand"] * 2 * target, 300))
            drawn = spread(items, max(T["cand"] * target, 100), self.random)
            lists = self.cut_lists(view, drawn, 1, deadline)
            self.on_lists(lists, view, drawn, most_items=target, swapping=False, deadline=deadline)

    def shortlist(self, view: Facilities, count: int) -> Ints:
        """Items from the middle of each cluster, and some from where the columns are served worst."""
        tiles = view.parts[0]
        if count >= len(self.allowed) or tiles.width != view.n or not isinstance(tiles, Tiles):
            return self.random.permutation(self.allowed)[:count]
        best, holders = (found[0, : view.n] for found in view.ranking(self.selected, 1, self.run.deadline))
        order = self.random.permutation(view.n)
        order = order[np.argsort(holders[order], kind="stable")]
        clusters = np.split(order, np.flatnonzero(np.diff(holders[order])) + 1)
        each, allowed = min(max(3 * count // (4 * len(clusters)), 1), T["per"]), self.problem.space.allowed
        found = [central(tiles, view, cluster, cluster[allowed[cluster]], each) for cluster in clusters]
        regrets = view.weights[: view.n] * (best.max() - best)
        return np.concatenate(
            [*found, by_weight(order, regrets, each * len(clusters) // 3 + 1, self.random)[0]]
        )

    def start_quickly(self, effort: float) -> None:
        """Grow a set, search on a sample, and refine on all columns."""
        order, view = tour(self.facilities, self.random), self.facilities.rough
        if self.whole and self.whole.matrix.nnz <= _MOST_ENTRIES / 8:
            self.on_lists(self.whole, view, self.allowed, swapping=False, deadline=math.inf)
            self.descend(effort * min(50 * self.whole.matrix.nnz, 1e8))
            return
        self.grow(order)
        size, count = view.n * view.width, max(len(self.selected), 1)
        entries = min(max(size / T["share"], _FEW_ENTRIES), _MOST_ENTRIES)
        work = effort * min(max(size, 1e6), 4e8)
        items = order[self.problem.space.allowed[order]]
        if 2 * T["items"] * count < len(items):
            sample = self.sample(order, max(T["cols"] * count, T["mincols"]))
            few = min(max(T["items"] * count, T["minitems"]), self.most_candidates(sample, entries))
            self.swap(sample, spread(items, few, self.random))
            if not view.parts[0].spatial:  # in many dimensions, few items are near the middle of anything
                self.swap(sample, spread(items, self.most_candidates(sample, entries), self.random))
                self.swap(sample, self.shortlist(view, few), T["k1"] * work)
            else:
                self.swap(sample, spread(items, few, self.random), T["k1"] * work)
        for turn in range(T["rounds"]):
            self.report()
            items = self.shortlist(view, self.most_candidates(view, entries))
            changed = self.swap(view, items, 0 if turn else T["k2"] * work)
            if changed <= (0.3 * count if len(items) >= len(self.allowed) else 0):
                break

    def report(self) -> None:
        if self.run.watcher and self.problem.feasible(self.selected.tolist()):
            self.run.report(self.problem, self.selected.tolist())


def swap_search(problem: Problem, run: Run, start: Sequence[int], kick_work: float = 0.0) -> Answer:
    """From `start`, cut down or filled up to the budget, to a set that no addition, removal or swap improves.

    `kick_work` visits to entries are then spent on reaching better such sets. No move breaks a side
    constraint; if `start` broke one and still does, the answer has no set.
    """
    search, timed_out = _Search(problem, run, start), False
    try:
        search.descend(kick_work)
    except TimeoutError:
        timed_out = True
    selected = search.selected.tolist()
    return Answer(selected if problem.feasible(selected) else None, method="swaps", timed_out=timed_out)


def quick_start(problem: Problem, run: Run, effort: float = 1.0) -> list[int]:
    """A good set, for work that grows with `effort` and stays well below a pass over all pairs.

    It keeps to the budget and to upper limits, but may fall short of a minimum.
    """
    search = _Search(problem, run, ())
    with suppress(TimeoutError):
        search.start_quickly(effort)
    return search.selected.tolist()


def sampled_greedy(problem: Problem, run: Run) -> list[int]:
    """A full set at once, however little time there is."""
    search = _Search(problem, run, ())
    search.grow(tour(search.facilities, search.random))
    return search.selected.tolist()


def outruns_tabu(problem: Problem) -> bool:
    """Tabu search rates moves the slow way, but is the better at trading one item for several."""
    size = problem.form.size
    return (
        size > _FEW_ENTRIES and applies(problem) and (size > 20 * _FEW_ENTRIES or not np.ptp(problem.costs))
    )


def iterated_swaps(problem: Problem, run: Run, kicks: int = 0) -> Answer:
    """The quick start. Given `kicks` or a better set of the user's, the search goes on among all items."""
    search, timed_out, bound = _Search(problem, run, ()), False, math.inf
    view = search.facilities
    try:
        search.start_quickly(1.0)
        own = search.selected.tolist()
        if (start := run.starting_set(problem, own)) is not own or kicks > 0:
            search.selected = np.array(start, dtype=np.int64)
            search.descend(max(kicks, 0) * _KICK_ROWS * view.n * view.width / max(len(own), 1) ** 2)
        if not view.unstored:  # the pass is cheap
            bound = gain_bound(problem, view, search.selected.tolist(), run.deadline)
    except TimeoutError:
        timed_out = True
    return Answer(search.selected.tolist(), bound, method="swaps", timed_out=timed_out)
