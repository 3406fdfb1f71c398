"""Every name that the docs of release 0.1.0 show still imports from where it was."""

from importlib import import_module
from operator import attrgetter

import pytest

SHOWN = {
    "optsum": """InputError Instance Result best_sets check check_instances compare correlate evaluate
        generate oracle solve summarize translated write_report __version__""",
    "optsum.baselines.lexrank": "lexrank_scores",
    "optsum.errors": "InputError NotApplicable",
    "optsum.experiments.executors": "ordered_map",
    "optsum.experiments.runs": "run_jobs",
    "optsum.forms.functions": "FeatureBased",
    "optsum.forms.shapes": "CAP",
    "optsum.importance": "ImportanceModel fit",
    "optsum.instance": "Instance",
    "optsum.io.instances": "ReadOptions read_instances",
    "optsum.io.rows": "Output read_rows",
    "optsum.metrics.bleu": "bleu",
    "optsum.metrics.rouge": "RougeSettings rouge rouge_array rouge_batch",
    "optsum.metrics.significance": "bootstrap_interval paired_test",
    "optsum.objectives": """Additive Cosine Coverage EmbeddingFacilityLocation FacilityLocation FeatureBased
        GraphCut Importance JensenShannon KullbackLeibler LogDet NearestDistance Oracle Pairwise
        ProbabilisticCoverage QueryFacilityLocation SaturatedCoverage""",
    "optsum.objectives._similarity": "column_weights",
    "optsum.sklearn": "SubsetSelector",
    "optsum.structure": "Chain ConstituencyTree DependencyTree structured_attention tree_marginals",
    "optsum.structure.discourse": "discourse_rank induced_parents",
    "optsum.task": "Task Task.numbers Task.document",
    "optsum.testing": "assert_submodular",
    "optsum.text.document": """Document Document.sentences Document.tokens Document.costs Document.counts
        Document.reference_counts Document.concepts Document.tfidf Document.similarity""",
    "optsum.vectors": "embed",
    # Shown by their names alone.
    "optsum.forms.base": "Form",
    "optsum.forms.separable": "Separable",
    "optsum.text.settings": "TextSettings",
}


@pytest.mark.parametrize("module", SHOWN)
def test_the_names_are_where_they_were(module):
    for name in SHOWN[module].split():
        assert attrgetter(name)(import_module(module)) is not None
