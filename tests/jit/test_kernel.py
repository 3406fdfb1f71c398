"""Methods of tuples run compiled as they do in Python, and a host's own compilations are left alone."""

import gc
import logging
from typing import NamedTuple

import numba
import numpy as np
from numba.extending import overload

from optsum.jit.compiled import compiled, run_kernel
from optsum.jit.kernel import expose, jitable

for name in ("area", "scaled", "corners"):
    expose(name)


class Box(NamedTuple):
    width: float
    height: float

    def area(self):
        return self.width * self.height

    def scaled(self, across, up, margin=1):
        return self.area() * across * up + margin

    @jitable
    def corners(self, count):
        return np.full(count, self.width)


class Plot(NamedTuple):
    area: float
    gain: float

    def scaled(self, factor):
        return self.area * factor + self.gain


class PlainPlot:
    def scaled(self, factor):
        return -factor


def measure(box, plot):
    return box.scaled(2, 3), box.scaled(2, margin=5, up=0.5), box.corners(4).sum(), plot.scaled(10)


def test_methods_take_any_arguments_and_fields_of_the_same_name_stay_fields():
    assert run_kernel(measure, Box(2.0, 5.0), Plot(3.0, 1.0)) == (61, 15, 8, 31)


def test_a_plain_object_in_any_place_runs_uncompiled():
    assert run_kernel(measure, Box(2.0, 5.0), PlainPlot()) == (61, 15, 8, -10)


def test_only_our_own_compilations_rest_the_collector(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    collecting = []

    def probe(number):
        raise NotImplementedError

    @overload(probe)
    def note(number):
        collecting.append(gc.isenabled())
        return lambda number: number

    with caplog.at_level(logging.INFO, "optsum"):
        numba.njit(lambda: probe(1))()
    assert set(collecting) == {True} and not caplog.records
    collecting.clear()
    compiled(lambda: probe(1.5))()
    assert set(collecting) == {False} and gc.isenabled()
