"""Documents cut from public word-aligned corpora, as consecutive sentence pairs."""

from dataclasses import replace

from analysis.common import data
from optsum.instance import Instance
from optsum.io.instances import ReadOptions, read_instances
from optsum.io.parallel import Translation, translation_of
from optsum.resources import load_settings
from optsum.settings import Settings

CORPORA = ("Europarl fr-en", "Hansards en-fr", "Tsinghua zh-en", "KFTT ja-en")


def corpus(name: str) -> Instance:
    source, target = name[-5:].split("-")
    if name.startswith("Europarl"):
        folder = data("moses") / "europarl_fr_en"
        path, files = folder / source, {"translation": folder / target, "alignment": folder / "align.fr-en"}
    else:
        path = data("word_alignments") / f"{source}{target}.src-tgt"
        files = {"alignment": path.with_suffix(".gold")}
    (instance,) = read_instances(path, ReadOptions(source_language=source, **files))
    if isinstance(instance, Exception):
        raise instance
    return instance


def documents(whole: Instance, size: int, most: int) -> list[Instance]:
    """The first `most` runs of `size` sentences."""
    pairs, language = translation_of(whole)
    cuts = [slice(first, first + size) for first in range(0, len(pairs) - size + 1, size)][:most]
    return [
        replace(
            whole,
            id=f"{whole.id}:{cut.start}",
            sentences=whole.sentences[cut],
            extra={"translation": Translation(pairs[cut], language)},
        )
        for cut in cuts
    ]


def settings(name: str, unit: str) -> Settings:
    return load_settings(language=name[-2:], unit=unit)
