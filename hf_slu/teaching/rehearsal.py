"""Keep a model from forgetting the labels that its new data lacks.

Its old rows are gone, so its language model writes utterances, and it labels them itself.
"""

from collections import defaultdict

from hf_slu.core.record import Record, SlotType
from hf_slu.models.modeling import labels_in
from hf_slu.models.text_sampling import sample_texts
from hf_slu.recipes.runner import Job, Learner

from .pseudo_labels import label

_ROWS_PER_LABEL = 40


def rehearsal_rows(job: Job, learner: Learner) -> list[Record]:
    """Return the surest utterances for each intent and slot that the model has and the job's rows do not."""
    config, (intents, slot_types) = learner.model.config, labels_in(job.rows)
    absent = {*config.intents, *config.slot_types} - {*intents, *slot_types}
    if not absent:
        return []
    texts = sample_texts(*learner, min(1000 + 50 * len(absent), 6000), job.seed)
    by_label = defaultdict(list)
    for record in sorted(
        label(learner, job.read(learner, texts, "Recalling")), key=lambda record: -record["confidence"]
    ):
        for name in absent & {record["intent"], *map(SlotType.of, record["slots"])}:
            by_label[name].append(record)
    chosen = {record["text"]: record for records in by_label.values() for record in records[:_ROWS_PER_LABEL]}
    return [chosen[text] for text in sorted(chosen)]
