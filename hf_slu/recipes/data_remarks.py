"""Say what a run will not learn from its data, and why."""

from collections import defaultdict
from collections.abc import Sequence

from hf_slu.core.messages import counted
from hf_slu.data.checking import label_problems, span_problems
from hf_slu.data.corpus import UNUSED_LABELS, Corpus, Example
from hf_slu.data.notation.rendering import one_line
from hf_slu.data.templates import NO_VALUES

_NAMED = 3  # problems of a kind that are named; `check` lists them all
_PROBLEMS = {
    "overlap": "spans that cross another are left out",
    "cut word": "spans are widened to whole words",
    "conflict": "rows contradict the labels of another",
    "lookalike": "labels look like another, but are learned apart",
    "markup": "rows have markup that is almost right",
    UNUSED_LABELS: "labels or columns of labels are not used",
    NO_VALUES: "slots have no values to fill their templates with",
}


def remarks_on(corpus: Corpus, examples: Sequence[Example]) -> list[str]:
    remarks = []
    if len(splits := corpus.splits) > 1:
        unused = (
            f"{name} ({counted(len(rows), 'row')})" for name, rows in splits.items() if rows[0] is not examples[0]
        )
        remarks.append(f"Not trained on: {', '.join(unused)}.")
    if corpus.notes:
        remarks.append(f"{len(corpus.notes)} things in the data are not carried over; `hf-slu check` lists them.")
    if unlabeled := sum("slots_unlabeled" in row and "calls" not in row for row, _, _ in examples):
        remarks.append(f"Only intents are learned from {counted(unlabeled, 'row')} whose source has no slot labels.")
    problems = defaultdict(list)
    for problem in [*corpus.problems, *label_problems(examples), *span_problems(examples)]:
        problems[problem.kind].append(one_line(f"  {problem.where}: {problem.message}"))
    for kind, found in problems.items():
        what = _PROBLEMS.get(kind, f"problems of the kind '{kind}'")
        remarks += [f"{len(found):,} {what}, such as:", *found[:_NAMED]]
    return remarks
