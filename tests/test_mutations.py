"""The lists of broken rules stay in step with the code."""

from analysis.common import ROOT
from analysis.mutate import mutations


def test_each_mutation_names_one_place_in_the_code():
    counts = {m["rule"]: (ROOT / m["file"]).read_text("utf-8").count(m["old"]) for m in mutations()}
    assert counts and {rule: count for rule, count in counts.items() if count != 1} == {}
