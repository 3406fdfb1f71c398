import json

import pytest

from optsum.errors import InputError
from optsum.io.instances import ReadOptions, read_instances
from optsum.io.parallel import translation_of

SOURCE, TARGET = "cats sleep\nbig dogs bark\n", "猫 睡觉\n大 狗 叫\n"
LINKS, FROM_ONE = "0-0 1-1\n0-0 1-1 2p2\n", "1-1 2-2\n1-1 2-2 3-3\n"
BARS = "cats sleep ||| 猫 睡觉\nbig dogs bark ||| 大 狗 叫\n"
RECORD = {"sentences": SOURCE.splitlines(), "translations": TARGET.splitlines()}


def read(folder, files, base=None):
    """A file named `translation` or `links` is given by option; otherwise the folder is read."""
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    named = {
        key: folder / name for key, name in (("translation",) * 2, ("alignment", "links")) if name in files
    }
    (found,) = read_instances(folder / "text" if named else folder, ReadOptions(alignment_base=base, **named))
    return found


@pytest.mark.parametrize(
    "files",
    [
        {"text": SOURCE, "translation": TARGET, "links": LINKS},
        {
            "text": SOURCE.replace("\n", "\r\n"),
            "translation": f"\ufeff{TARGET}\n\n",
            "links": FROM_ONE.strip(),
        },
        {"text": BARS, "links": FROM_ONE},
        {"text": "cats sleep ||| 猫 睡觉 ||| 0-0 1-1\n\nbig dogs bark ||| 大 狗 叫 ||| 0-0 1-1 2-2"},
        {"source.en": SOURCE, "target.zh": TARGET, "alignment.txt": LINKS},
        {"a.json": RECORD | {"alignments": FROM_ONE.splitlines()}},
        {"a.json": RECORD | {"alignments": [[[0, 0], [1, 1]], ["0-0", "1-1", "2-2"]]}},
        {"a.json": {"source": SOURCE, "target": TARGET, "alignment": LINKS}},
    ],
)
def test_every_layout_gives_the_same(tmp_path, files):
    """The sentences are the translations, and links count from 0, however they came."""
    instance = read(tmp_path, files)
    assert instance.sentences == ("猫睡觉", "大狗叫") and not instance.references
    assert translation_of(instance).pairs[1][:3] == (
        ("big", "dogs", "bark"),
        ("大", "狗", "叫"),
        ((0, 0), (1, 1), (2, 2)),
    )


def test_ready_phrases(tmp_path):
    """A Moses trace and a list of phrases give the same blocks."""
    listed = [{"target": "叫", "span": [2, 2]}, {"target": "大 狗", "span": [0, 1]}]
    record = {"sentences": ["big dogs bark"] * 2, "translations": ["叫 |2-2| 大 狗 |0-1| ", listed]}
    traced, given = translation_of(read(tmp_path, {"a.json": record})).pairs
    assert traced == given and given.blocks == ((0, 1, 2, 3), (1, 3, 0, 2))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"text": SOURCE, "translation": "猫 睡觉\n"}, "text:2: has no partner"),
        ({"text": BARS, "links": f"{LINKS}0-0\n"}, "links:3: has no partner"),
        ({"text": BARS, "links": "0-0 1-1\n0-0 1-3\n"}, "links:2: the link 1-3 is out of range"),
        ({"text": BARS, "links": "1-1 2-2\n4-1 3-3\n"}, "links:2: the link 4-1 is out of range"),
        ({"text": BARS, "links": "0-0\n0:1\n"}, "links:2: expected links"),
        ({"text": BARS, "links": "1-1\n1-2\n"}, "could count from 0 or 1"),
        ({"text": SOURCE, "links": LINKS}, "text:1: expected `source ||| target`"),
        ({"text": SOURCE, "translation": "猫 |0-1|\n狗 |1-3|\n"}, "translation:2: the span 1-3"),
        (
            {"text": SOURCE, "translation": "猫 |0-1| 睡觉 |1-1|\n狗 |0-2|\n"},
            "translation:1: the span 1-1 overlaps",
        ),
        ({"a.jsonl": RECORD | {"alignments": ["0-0"]}}, "a.jsonl:1: 2 sentences, but 1 alignments"),
        ({"a.jsonl": RECORD | {"alignments": ["0-0", [[0, -1]]]}}, "a.jsonl:1: sentence 2: the link"),
    ],
)
def test_refused_by_line(tmp_path, files, message):
    """Files of unequal length and bad links name their line."""
    error = read(tmp_path, files)
    assert isinstance(error, InputError) and message in str(error)


def test_named_base(tmp_path):
    """The option settles links that could count either way."""
    instance = read(tmp_path, {"text": BARS, "links": "1-1\n1-2\n"}, base=1)
    assert [pair.links for pair in translation_of(instance).pairs] == [((0, 0),), ((0, 1),)]


def test_public_gold_links(shared):
    """A corpus whose links count from 1, with possible links among them, reads as it is."""
    folder = shared / "data" / "word_alignments"
    (instance,) = read_instances(folder / "zhen.src-tgt", ReadOptions(alignment=folder / "zhen.gold"))
    first = translation_of(instance).pairs[0]
    assert len(instance.sentences) == 450
    assert ("甲烷", "methane") in [(first.source[i], first.target[j]) for i, j in first.links]
