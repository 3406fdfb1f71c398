"""Options, each defined once so that it means the same in every command."""

from collections.abc import Callable
from typing import Any, get_args

import click
from click import option

from optsum.algorithms.limits import DEFAULT_TIME_LIMIT
from optsum.options import DEFAULT_BUDGETS, Split, TreeName, Unit

Decorator = Callable[[Any], Any]
_BUDGETS = "the instance's own, else {words} words, {sentences} sentences or {chars} characters".format_map(
    DEFAULT_BUDGETS
)


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _indices(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[int, ...]:
    return tuple(click.INT(part) for value in values for part in value.split(",") if part.strip())


def _conflicts(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[tuple[int, ...], ...]:
    return tuple(_indices(context, parameter, (value,)) for value in values)


def _limits(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[tuple[str, float], ...]:
    parts = [value.rpartition("=") for value in values]
    if not all(name for name, _, _ in parts):
        raise click.BadParameter("give a name and a number, as in chars=400")
    return tuple((name, click.FloatRange(0)(most)) for name, _, most in parts)


def _named(flag: str, default: str | None, many: bool, metavar: str, text: str, **more: Any) -> Decorator:
    name = flag.removeprefix("--")
    if many:
        name, text = f"{name}s", f"{text} Repeatable."
    if default:
        text += f" Default: {default}."
    return option(flag, name, multiple=many, metavar=metavar, help=text, **more)


def objective(default: str | None = None, many: bool = False) -> Decorator:
    """`default` only describes the default; the option is None or empty when not given."""
    return _named(
        "--objective", default, many, "NAME[:key=value]", "An objective from `optsum list`, or a .py file."
    )


def solver(default: str | None = None, many: bool = False) -> Decorator:
    return _named(
        "--solver", default, many, "NAME[:key=value]", "A solver from `optsum list`, or a .py file."
    )


def budget(default: str = _BUDGETS, many: bool = False) -> Decorator:
    return together(
        _named(
            "--budget", default, many, "N", "The most that a selection may cost.", type=click.FloatRange(0)
        ),
        option(
            "--unit",
            type=click.Choice(get_args(Unit)),
            help="What the budget counts.",
        ),
    )


paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
overwrite = option("--overwrite", is_flag=True, help="Replace an existing output.")
seed = option("--seed", type=click.IntRange(0), metavar="N", help="For everything random. Default: 0.")
workers = together(
    option("--jobs", type=click.IntRange(1), metavar="N", help="Local workers. Default: all cores."),
    option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
time_limit = option(
    "--time-limit", type=float, metavar="SECONDS", help=f"For each solve. Default: {DEFAULT_TIME_LIMIT:g}."
)
limits = together(
    time_limit,
    option(
        "--gap", type=float, metavar="SHARE", help="Let exact solvers stop within this share of the optimum."
    ),
    seed,
)
cover = option(
    "--cover",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="In place of a budget: the cheapest selection with this share of the value of all items.",
)
# The constraints that mean the same for sentences and for a table's rows.
item_constraints = together(
    option(
        "--include", multiple=True, callback=_indices, metavar="I,J", help="Items that must be in, from 0."
    ),
    option("--exclude", multiple=True, callback=_indices, metavar="I,J", help="Items that must be out."),
    option("--max-items", type=click.IntRange(0), metavar="N", help="The most items, besides the budget."),
    option(
        "--group-limit",
        type=click.IntRange(0),
        metavar="N",
        help="The most items from one document or group.",
    ),
    option("--group-minimum", type=click.IntRange(0), metavar="N", help="The fewest items from each."),
    option(
        "--limit",
        "limits",
        multiple=True,
        callback=_limits,
        metavar="NAME=N",
        help="A further budget, in a unit or on a field with a number for each item. Repeatable.",
    ),
    option(
        "--conflict",
        "conflicts",
        multiple=True,
        callback=_conflicts,
        metavar="I,J",
        help="Items of which at most one may be in. Repeatable.",
    ),
)
constraints = together(
    item_constraints,
    option(
        "--min-length", type=click.FloatRange(0), metavar="N", help="The least cost, in the budget's unit."
    ),
    option("--standalone", is_flag=True, help="Leave out headings, captions and the like, as salience does."),
    option("--tree", type=click.Choice(get_args(TreeName)), help="Choose a sentence only with its parent."),
)
text = together(
    option("--split", type=click.Choice(get_args(Split)), help="Find sentences, or take one a line."),
    option("--no-stem", "stem", flag_value=False, default=None, help="Compare words as they are written."),
    option(
        "--stem-exceptions", metavar="DIR", help="WordNet .exc files to use instead of the built-in ones."
    ),
    option("--stopwords", metavar="FILE", help="Words to ignore, in ROUGE too."),
    option("--language", metavar="CODE", help="For sentences, stems and stop words. Default: detected."),
    option("--characters", is_flag=True, help="In Chinese and Japanese, compare characters and not words."),
)
encoding = option("--encoding", metavar="NAME", help="Of the input. Default: detected.")
table_reading = together(
    encoding,
    option("--input-format", "format", metavar="EXT", help="Read input as if it had this extension."),
    option("--records-field", metavar="PATH", help="Where the records are inside a JSON value."),
    option("--columns", metavar="NAMES", help="Column names, for a table without a header."),
    option("--delimiter", metavar="CHAR", help="Of a table. Default: detected."),
    option("--sheet", metavar="NAME", help="Of a workbook. Default: the only one with texts."),
)
reading = together(
    table_reading,
    option("--id-field", metavar="NAME", help="A record's name."),
    option("--text-field", metavar="NAMES", help="A record's text: names, rev* or a path like turns[].text."),
    option("--sentences-field", metavar="NAME", help="A list of sentences, or a text with one a line."),
    option("--documents-field", metavar="NAME", help="A list of texts."),
    option("--references-field", metavar="NAMES", help="Reference summaries."),
    option("--background-field", metavar="NAMES", help="Documents that the reader already knows."),
    option("--query-field", metavar="NAME", help="What a record's summary should be about."),
    option(
        "--references",
        multiple=True,
        metavar="PATH",
        help="References kept apart: a file with one a line, or a folder paired by name. Repeatable.",
    ),
    option("--cluster", is_flag=True, help="Each folder of documents is one instance."),
    option("--translation", metavar="FILE", help="The translation of each line of the input."),
    option("--alignment", metavar="FILE", help="Each line's word links i-j, from source to translation."),
    option("--alignment-base", type=click.IntRange(0, 1), help="The first word's number. Default: detected."),
    option("--source-language", metavar="CODE", help="Of translated input; --language is the translation's."),
)
embeddings = option(
    "--embeddings",
    metavar="SOURCE",
    help="A word2vec, GloVe, fastText or .npy file, a Hugging Face model, or lsa. Default: wordllama.",
)
background = option(
    "--background", metavar="PATH", help="What the reader knows, for importance: a corpus, or a saved fit."
)
query = option("--query", metavar="TEXT", help="What the summary should be about. Default: a record's own.")
weights = option(
    "--weights", metavar="FILE", help="Of salience, from `optsum fit`. Default: the built-in ones."
)
# What objectives draw on besides the instance.
resources = together(
    query,
    weights,
    option("--lexicon", metavar="FILE", help="Opinion words: SentiWordNet, VADER, or words and scores."),
    option(
        "--aspects", metavar="FILE", help="Names, cues and weights, or `movie`. Default: found in the text."
    ),
    option("--labelled-sentences", metavar="PATH", help="Subjective and objective sentences, for mincut."),
    embeddings,
    background,
)
# All that `load_settings` takes, for commands that solve.
solving = together(limits, constraints, resources, text, reading)
