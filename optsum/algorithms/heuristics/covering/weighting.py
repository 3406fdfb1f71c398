"""Tabu search under weights that grow on clients as long as they stay uncovered.

Where nearly all can be covered, this finds the narrow valleys that annealing passes by.
"""

import numpy as np

from optsum.algorithms.heuristics.covering.swaps import EMPTY, Cover, move, reweigh
from optsum.algorithms.partial import assign
from optsum.algorithms.queue import draw
from optsum.jit.kernel import Ints, leaf
from optsum.jit.timer import expired, new_timer

_RAISED = 20  # the most clients whose weight grows after one move
_DECAY, _LIGHTEST, _HEAVIEST = 0.7, 0.005, 4  # the last two are multiples of a client's true weight
_GROWTH_IN_PERIOD = 5.0  # and so is this


@leaf
def _best_swap(cover: Cover, client: int, moved_at: Ints, barred_from: int) -> tuple[int, int]:
    """The slot and the site of the best swap that covers the client. Ties go to the slot that moved first."""
    starts, sites = cover.incidence.client_starts, cover.incidence.sites
    candidates = sites[starts[client] : starts[client + 1]]
    chosen, entering, most = EMPTY, EMPTY, -np.inf
    for slot in range(len(moved_at)):
        if moved_at[slot] < barred_from:
            own = cover.own[slot]
            loss = own[cover.members[slot]] + moved_at[slot] / barred_from
            for site in candidates:
                if cover.open[site] + own[site] - loss > most:
                    chosen, entering, most = slot, int(site), cover.open[site] + own[site] - loss
    cover.work[0] += len(moved_at) * len(candidates)
    return chosen, entering


def weighted_walk(cover: Cover, moves: int, period: int, deadline: float, best: Ints) -> None:
    """`best` gets the members that cover most under the true weights, which are put back at the end.

    All weights decay once in `period` moves.
    """
    true, timer = cover.weights.copy(), new_timer(deadline)
    uncovered, moved_at, least = np.empty(len(true), np.int64), np.zeros(len(best), np.int64), np.inf
    for step in range(3, moves):
        size, missed = 0, 0
        for client in range(len(true)):
            if not cover.counts[client] and true[client]:
                uncovered[size], missed = client, missed + true[client]
                size += 1
        cover.work[0] += len(true)
        if missed < least:
            least = missed
            assign(best, cover.members)
        if not size or expired(timer):
            break
        barred_from = step - 1 - draw(cover.seed, 2)
        slot, site = _best_swap(cover, uncovered[draw(cover.seed, size)], moved_at, barred_from)
        move(cover, slot, site)
        moved_at[slot] = step
        for _ in range(min(size, _RAISED)):
            client = uncovered[draw(cover.seed, size)]
            if not cover.counts[client]:
                raised = cover.weights[client] + int(_GROWTH_IN_PERIOD / period * true[client])
                reweigh(cover, client, min(raised, _HEAVIEST * true[client]))
        if step % period == 0:
            for client in range(len(true)):
                reweigh(cover, client, int(max(_DECAY * cover.weights[client], _LIGHTEST * true[client])))
    for client in range(len(true)):
        reweigh(cover, client, true[client])
