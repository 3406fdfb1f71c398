"""Each instance with each objective, as jobs; and the objectives that suit an instance."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from optsum.errors import InputError
from optsum.instance import Instance, located
from optsum.io.parallel import translation_of
from optsum.methods import Objective
from optsum.registry import find_objective
from optsum.text.document import Document
from optsum.text.settings import TextSettings

TEXT_OBJECTIVES = ("concepts", "facility-location", "saturated-coverage", "lin-bilmes")
TRANSLATED_OBJECTIVES = ("phrases", "phrases:compress=true")


class _SharedDocument(Document):
    """The jobs of one instance share its features. A worker gets the bare text, and computes its own."""

    def __reduce__(self) -> tuple:
        return _SharedDocument, (self.instance, self.settings)


class ObjectiveJob(NamedTuple):
    document: Document
    objective: Objective

    @property
    def origin(self) -> str:
        return self.document.instance.origin or self.document.instance.id


def default_objectives(instance: Instance) -> Sequence[str]:
    if instance.numeric is not None:
        return [instance.numeric["objective"]]
    usual = TRANSLATED_OBJECTIVES if translation_of(instance) else TEXT_OBJECTIVES
    return ("rouge", *usual) if instance.references else usual


def objective_jobs(
    instances: Iterable[Instance | InputError], objectives: Sequence[Objective], text: TextSettings
) -> Iterator[ObjectiveJob | InputError]:
    for instance in instances:
        if isinstance(instance, InputError):
            yield instance
            continue
        try:
            with located(instance):
                chosen = objectives or [find_objective(name) for name in default_objectives(instance)]
        except InputError as error:
            yield error
        else:
            document = _SharedDocument(instance, text)
            yield from (ObjectiveJob(document, objective) for objective in chosen)
