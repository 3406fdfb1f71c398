"""What `importance`, `kl` and `js` share."""

import numpy as np

from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.problem import Problem, Run
from optsum.forms.functions import Additive
from optsum.forms.word_distribution import Divergence
from optsum.importance.model import ImportanceModel
from optsum.task import Task


def with_minimum_length(task: Task, model: ImportanceModel, form: Divergence) -> Problem:
    """One short sentence can match a distribution well, so ask for half of a length that is within reach.

    That length comes from a set that meets all other constraints, and counts no sentence twice.
    """
    problem, least = task.constrain(form), task.settings.min_length
    if least is None:
        first = {tuple(units): item for item, units in reversed(list(enumerate(model.split))) if units}
        lengths = Additive(problem.costs * np.isin(np.arange(form.n), list(first.values())))
        least = lengths.value(greedy_floor(problem.with_form(lengths), Run()).selected or ()) / 2
        problem = task.constrain(form, min_cost=least)
    form.details = {"min_length": least, "units": model.units.name, "words": model.units.words}
    return problem
