"""A set of sites in numbered slots, with tables that give the worth of any swap in two look-ups."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from optsum.algorithms.coverage import Incidence
from optsum.algorithms.partial import assign
from optsum.algorithms.queue import draw, new_seed
from optsum.jit.kernel import Floats, Ints, leaf
from optsum.jit.timer import expired, new_timer

EMPTY = -1  # a slot without a site, or a site in no slot
_BLOCK = 64
_FULL_SCAN_EVERY = 8
_MOST_LUCK = 7.0  # temperatures; a site further behind the leader is not drawn


class Cover(NamedTuple):
    """Moving `slot` to `site` gains open[site] + own[slot, site] - own[slot, members[slot]].

    Weights are whole numbers, so that no rounding piles up.
    """

    incidence: Incidence
    weights: Ints
    members: Ints  # the site in each slot
    slots: Ints  # the slot of each site
    counts: Ints  # of the members that cover each client
    slot_sums: Ints  # of those members; with a count of 1, the slot of the only one
    open: Ints  # for each site, the weight of its clients that no member covers
    own: Ints  # for each slot and site, the weight of the site's clients that only this slot covers
    value: Ints
    losses: Ints  # counts the moves that lowered the value
    work: Floats
    seed: Ints
    luck: Floats  # Gumbel variates: the largest of score + temperature * luck is a Boltzmann draw


def new_cover(matrix: sparse.csr_array, weights: Floats, size: int, random: np.random.Generator) -> Cover:
    """`size` empty slots for the rows of `matrix`, each of which must cover some weight."""
    _, exponent = math.frexp((matrix @ weights).max())  # the tables leave room for weights to grow
    whole = np.ceil(np.ldexp(weights, 27 - exponent) * (matrix.sum(axis=0) > 0)).astype(np.int32)
    return Cover(
        incidence=Incidence.of(matrix),
        weights=whole,
        members=np.full(size, EMPTY),
        slots=np.full(matrix.shape[0], EMPTY, np.int32),
        counts=np.zeros(len(whole), np.int32),
        slot_sums=np.zeros(len(whole), np.int64),
        open=(matrix @ whole).astype(np.int32),
        own=np.zeros((size, matrix.shape[0]), np.int32),
        value=np.zeros(1, np.int64),
        losses=np.zeros(1, np.int64),
        work=np.zeros(1),
        seed=new_seed(int(random.integers(2**31))),
        luck=random.gumbel(size=4096).clip(max=_MOST_LUCK - 1),
    )


@leaf
def _shift(cover: Cover, client: int, table: Ints, change: int) -> None:
    starts, sites = cover.incidence.client_starts, cover.incidence.sites
    for entry in range(starts[client], starts[client + 1]):
        table[sites[entry]] += change
    cover.work[0] += starts[client + 1] - starts[client]


@leaf
def _count(cover: Cover, client: int, slot: int, sign: int) -> None:
    """The slot begins (+1) or ceases (-1) to cover the client."""
    others = cover.counts[client] - (1 if sign < 0 else 0)
    change = sign * cover.weights[client]
    if others == 0:
        _shift(cover, client, cover.open, -change)
        _shift(cover, client, cover.own[slot], change)
        cover.value[0] += change
    elif others == 1:
        _shift(cover, client, cover.own[cover.slot_sums[client] - (slot if sign < 0 else 0)], -change)
    cover.counts[client] += sign
    cover.slot_sums[client] += sign * slot


@leaf
def move(cover: Cover, slot: int, site: int) -> None:
    """Put a site that is no member into the slot. Clients shared with the old one need no change."""
    starts, clients, old = cover.incidence.site_starts, cover.incidence.clients, cover.members[slot]
    leaving = clients[starts[old] : starts[old + 1]] if old != EMPTY else clients[:0]
    place = 0
    for client in clients[starts[site] : starts[site + 1]]:
        while place < len(leaving) and leaving[place] < client:
            _count(cover, leaving[place], slot, -1)
            place += 1
        if place < len(leaving) and leaving[place] == client:
            place += 1
        else:
            _count(cover, client, slot, 1)
    for client in leaving[place:]:
        _count(cover, client, slot, -1)
    if old != EMPTY:
        cover.slots[old] = EMPTY
    cover.members[slot], cover.slots[site] = site, slot
    cover.work[0] += 8 * len(leaving)


@leaf
def _drawn_site(cover: Cover, slot: int, temperature: float, anywhere: bool) -> int:
    """A Boltzmann draw for the slot: among all sites, or those that share one random client with its own."""
    site_starts, clients, client_starts, sites = cover.incidence
    own, open_, luck, chosen = cover.own[slot], cover.open, cover.luck, cover.members[slot]
    turn, last_luck, margin = draw(cover.seed, len(luck)), len(luck) - 1, _MOST_LUCK * temperature
    lead = own[chosen] + temperature * luck[turn]
    least = np.int32(max(lead - margin, -1.0))
    if anywhere:
        first, last = 0, len(own)
    else:
        client = clients[
            site_starts[chosen] + draw(cover.seed, site_starts[chosen + 1] - site_starts[chosen])
        ]
        first, last = int(client_starts[client]), int(client_starts[client + 1])
    cover.work[0] += 60 + ((last - first) / 4 if anywhere else 2 * (last - first))
    for start in range(first, last, _BLOCK):
        block = range(np.uint64(start), np.uint64(int(min(start + _BLOCK, last))))
        if anywhere:
            hopeful = False
            for place in block:  # a test that vectorizes
                hopeful |= bool(np.int32(open_[place] + own[place]) > least)
            if not hopeful:
                continue
        for place in block:
            site = np.uint32(place) if anywhere else sites[place]
            score = open_[site] + own[site]
            if score > least and cover.slots[site] == EMPTY:
                turn = (turn + 1) & last_luck
                if score + temperature * luck[turn] > lead:
                    chosen, lead = np.int64(site), score + temperature * luck[turn]
                    least = np.int32(max(lead - margin, -1.0))
    return chosen


def anneal(
    cover: Cover, active: Ints, sweeps: int, temperature: float, cooling: float, deadline: float, best: Ints
) -> int:
    """Redraw each active slot `sweeps` times, then move any slot as long as that gains.

    The temperature falls by the factor `cooling` in all. `best` gets the best members on the way, and
    their value is returned.
    """
    most, timer = cover.value[0], new_timer(deadline)
    assign(best, cover.members)
    for _ in range(sweeps):
        if expired(timer):
            break
        for slot in active:
            old, before = cover.members[slot], cover.value[0]
            site = _drawn_site(cover, slot, temperature, draw(cover.seed, _FULL_SCAN_EVERY) == 0)
            if site != old:
                move(cover, slot, site)
                cover.losses[0] += 1 if cover.value[0] < before else 0
                if cover.value[0] > most:
                    most = cover.value[0]
                    assign(best, cover.members)
        temperature *= cooling ** (1 / sweeps)
    slot, settled, timer = 0, 0, new_timer(deadline)
    while settled < len(best) and not expired(timer):
        site = _drawn_site(cover, slot, 0.0, True)
        settled += 1
        if site != cover.members[slot]:
            move(cover, slot, site)
            settled = 1
        slot = (slot + 1) % len(best)
    if cover.value[0] >= most:
        most = cover.value[0]
        assign(best, cover.members)
    return most


def bring_in(cover: Cover, sites: Ints) -> None:
    """Make members of `sites`. Each takes the slot where it loses least, unless another has that slot."""
    closed = np.zeros(len(cover.members), np.bool_)
    for site in sites:
        if cover.slots[site] != EMPTY:
            closed[cover.slots[site]] = True
    for site in sites:
        chosen, least = EMPTY, np.inf
        for slot in range(len(closed) if cover.slots[site] == EMPTY else 0):
            member = cover.members[slot]
            loss = cover.own[slot, member] - cover.own[slot, site] if member != EMPTY else 0
            if not closed[slot] and loss < least:
                chosen, least = slot, loss
        if chosen != EMPTY:
            closed[chosen] = True
            move(cover, chosen, site)
            cover.work[0] += 4 * len(closed)


def neighbourhood(cover: Cover, centre: int, members: int) -> Ints:
    """The sites in breadth-first order from `centre`, as far as it takes to meet this many members."""
    site_starts, clients, client_starts, sites = cover.incidence
    order, size = np.empty(len(cover.slots), np.int64), 0
    met, visited = np.zeros(len(order), np.bool_), np.zeros(len(cover.weights), np.bool_)
    for place in range(len(order)):
        if place == size:  # the sites so far share no client with any other
            while met[centre]:
                centre = (centre + 1) % len(order)
            order[size], met[centre] = centre, True
            size += 1
        site = order[place]
        members -= 1 if cover.slots[site] != EMPTY else 0
        if members <= 0:
            return order[: place + 1]
        for client in clients[site_starts[site] : site_starts[site + 1]]:
            if not visited[client]:
                visited[client] = True
                cover.work[0] += 2 * (client_starts[client + 1] - client_starts[client])
                for other in sites[client_starts[client] : client_starts[client + 1]]:
                    if not met[other]:
                        order[size], met[other] = other, True
                        size += 1
    return order


@leaf
def reweigh(cover: Cover, client: int, weight: int) -> None:
    change, cover.weights[client] = weight - cover.weights[client], weight
    if cover.counts[client]:
        cover.value[0] += change
    if change and cover.counts[client] < 2:
        table = cover.own[cover.slot_sums[client]] if cover.counts[client] else cover.open
        _shift(cover, client, table, change)
