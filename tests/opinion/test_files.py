import pytest

from optsum.errors import InputError
from optsum.opinion.aspects import load_aspects
from optsum.opinion.classifier import polarity_classifier
from optsum.opinion.lexicon import load_lexicon


@pytest.fixture
def save(tmp_path):
    def write(text, name="file.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "good\t0.5\nrip off\t-2\n",
        "Good 0.5\n\nrip off -2\n",
        "good 0,5\nrip off -2,0\n",
        "My words\nScore;Word\n0,5;good\n-2;rip-off\n",
        "term,pos,neg\ngood,0.5,0\nrip_off,0,2\n",
        ":D\t2.3\t0.9\t[2, 3]\ngood\t0.5\t0.9\t[0, 1]\nrip off\t-2\t0.1\t[-2, -2]\n",
    ],
)
def test_lexicon_spellings(save, text):
    """Tables and VADER's format give the same words."""
    assert load_lexicon(save(text)).values == {"good": (0.5, 0), "rip off": (0, 2)}


def test_sentiwordnet(save):
    """The second sense weighs half as much as the first."""
    lines = [
        "# POS\tID",
        'a\t1\t0.75\t0\tgood#1 fine#1\t"a, b"; c',
        "n\t2\t0\t0.75\tgood#2\tx",
        "\t\t\t\t#\t",
    ]
    assert load_lexicon(save("\n".join(lines))).values == {"good": (0.5, 0.25), "fine": (0.75, 0)}


def test_public_lexicons(shared):
    """VADER's own file and a flattened SentiWordNet are read whole."""
    folder = shared / "data/sentiment_lexicons"
    assert load_lexicon(folder / "vader_lexicon/vader_lexicon.txt").values["good"] == (1.9, 0)
    assert load_lexicon(folder / "sentiwordnet_derived/SentiWordNet.tsv").values["dissilient"] == (0.25, 0)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('room,bed bath\nstaff,"waiter, front desk"\n', "a.csv"),
        ("Hotel\nWeight\tAspect\tCues\n1\troom\tbed, bath\n\tstaff\twaiter, front desk\n", "a.tsv"),
        ("room: bed, bath\nstaff: waiter, front desk\n", "a.txt"),
        ('{"room": ["bed", "bath"], "staff": {"cues": ["waiter", "front desk"], "weight": 1}}', "a.json"),
    ],
)
def test_aspect_spellings(save, text, name):
    """Each form gives the same cues."""
    assert load_aspects(save(text, name)).cues == {"room": ["bed", "bath"], "staff": ["waiter", "front desk"]}


@pytest.mark.parametrize(
    ("load", "text"),
    [
        (load_lexicon, "good\t1\nbad\tawful\n"),
        (load_lexicon, "good\t1\nbad\tnan\n"),
        (load_lexicon, "good\t1\nbad\n"),
        (load_lexicon, "good,1\nbad,-0,5\n"),
        (load_lexicon, "a\t1\t0.5\t0\tgood#1\tx\na\t2\t0.5\t0\tbad\tx\n"),
        (load_aspects, "room\tbed\t1\nstaff\twaiter\theavy\n"),
        (load_aspects, "room\tbed\t1\nstaff\twaiter\t-1\n"),
        (load_aspects, "room\tbed\t1\nstaff\n"),
        (load_aspects, "room\tbed\t1\nroom\tbath\t2\n"),
    ],
)
def test_refused_by_line(save, load, text):
    """The message names the second line."""
    with pytest.raises(InputError, match=r"file\.txt:2: "):
        load(save(text))


def test_labelled_texts(save, tmp_path):
    """Records and folders train the classifier that smoothed counts give; other labels are refused."""
    save("good good film", "set/pos/1.txt"), save("bad film\n", "set/neg.txt")
    for source in (save("Text,Label\ngood film,Positive\nbad film,0\n", "a.csv"), tmp_path / "set"):
        assert polarity_classifier(source).probability("a good film") == pytest.approx(2 / 3)
    with pytest.raises(InputError, match=r"b\.csv:3: "):
        polarity_classifier(save("text,label\ngood,pos\nbad,4\n", "b.csv"))
