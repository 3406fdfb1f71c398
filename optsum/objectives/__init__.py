"""The set functions for `optsum.solve`, and one module for each objective that has a name."""

from optsum.forms.functions import (
    Additive,
    Coverage,
    FacilityLocation,
    FeatureBased,
    ProbabilisticCoverage,
    SaturatedCoverage,
)
from optsum.forms.oracle import Oracle

__all__ = [
    "Additive",
    "Coverage",
    "FacilityLocation",
    "FeatureBased",
    "Oracle",
    "ProbabilisticCoverage",
    "SaturatedCoverage",
]
