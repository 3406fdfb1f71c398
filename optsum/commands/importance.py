"""The jobs of `optsum importance`: each text's most important words, or its part in a fit."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from optsum.commands.inputs import sources
from optsum.errors import InputError
from optsum.experiments.runs import Plan
from optsum.importance.fitting import topic_counts
from optsum.importance.model import Modeller
from optsum.instance import Instance
from optsum.io.instances import Sources
from optsum.io.row_fields import FORMAT_VERSION, Row


def target_plan(given: Sources, modeller: Modeller, top: int | None) -> Plan:
    """A row for each of the `top` words of each text; None is all of them."""
    return _plan(partial(_target_rows, modeller, top), given, modeller, ["target", top])


def fit_plan(given: Sources, modeller: Modeller) -> Plan:
    """A row for each text, as `Fitter.fits` takes them."""
    return _plan(partial(_fit_rows, modeller), given, modeller, ["fit"])


def _target_rows(modeller: Modeller, top: int | None, instance: Instance) -> list[Row]:
    words = modeller.model(instance).top(top)
    return [{"instance": instance.id, **word, "format_version": FORMAT_VERSION} for word in words]


def _fit_rows(modeller: Modeller, instance: Instance) -> list[Row]:
    return [topic_counts(modeller, instance)]


def _plan(work: Callable[[Instance], list[Row]], given: Sources, modeller: Modeller, asked: list) -> Plan:
    paths, instances = sources(given, modeller.settings)

    def texts() -> Iterator[Instance | InputError]:
        for instance in instances:
            if isinstance(instance, Instance) and instance.numeric is not None:
                logging.getLogger("optsum").warning("skipped %s: it has no text", instance.id)
            else:
                yield instance

    settings = ["importance", *asked, modeller.signature]
    return Plan(work, texts(), settings=settings, inputs=paths, label="Counting words")
