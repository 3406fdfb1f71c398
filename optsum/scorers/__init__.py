"""The metrics of `optsum evaluate` besides ROUGE, one module each, chosen by `--metric NAME[:key=value]`.

A module has `score(cases, scoring, *, ...)`, which gives one value for each `Case`: a number, or recall,
precision and F as {"r", "p", "f"}. The table shows their mean. It may also have

- `NEEDS`: which of "references" (the default) and "source" a case must have;
- `terms(value)` and `total(sums)`, if the corpus score is no mean but a function of summed terms;
- `signature(scoring)`: what its numbers depend on, if not all the settings;
- `remark(value)`: a warning about one case, or "".

Scoring given summaries loads no solver, so a module imports neither `optsum.task` nor `optsum.algorithms`.
"""
