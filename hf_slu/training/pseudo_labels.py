"""Label logs with a model, and keep the lines it is surest of."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from accelerate.utils import gather_object

from hf_slu.models.errors import TooLongError
from hf_slu.models.features import Featurizer, Utterance
from hf_slu.models.parsing import Decoder
from hf_slu.models.schema import Record

from .job import Job, Learner
from .progress import progress_bar


class _WholeParseDecoder(Decoder):
    """Lowers `confidence` from the intent's by the doubt about each tag, including O."""

    def records(self, rows: Sequence[Utterance], logits: np.ndarray, intent_logits: np.ndarray) -> list[Record]:
        records = super().records(rows, logits, intent_logits)
        lengths = np.array([len(row.spans) for row in rows])
        marginals = self.lattice.path_probabilities(logits, lengths, self.tags(logits, lengths))[0]
        for record, row, length in zip(records, marginals, lengths, strict=True):
            record["confidence"] = (record["confidence"] if self.intents else 1.0) * float(row[:length].min())
            record["synthetic"] = True
        return records


def label(job: Job, learner: Learner, texts: Sequence[str], description: str = "Labeling logs") -> list[Record]:
    """Parse `texts`, shared among the processes. A line too long for the model is left out."""
    model, featurizer = learner.model, learner.tokenizer.featurizer
    parser = model.parser(featurizer)
    parser.decoder = _WholeParseDecoder(model.config.intents, model.config.slot_types, model.transitions())
    own = [text for text in texts[job.processes.process_index :: job.processes.num_processes] if _fits(featurizer, text)]
    records = []
    with progress_bar(description, len(own), "line", job.progress) as bar:
        for record in parser.stream(own):
            records.append(record)
            bar.update()
    return sorted(gather_object(records), key=lambda record: record["text"])


def surest(records: Sequence[Record], share: float) -> list[Record]:
    """Keep `share` of the lines of each intent and number of slots, so that easy kinds do not crowd out hard ones."""
    groups = defaultdict(list)
    for record in sorted(records, key=lambda record: -record["confidence"]):
        groups[record["intent"], len(record["slots"])].append(record)
    return [record for group in groups.values() for record in group[: math.floor(share * len(group) + 0.5)]]


def _fits(featurizer: Featurizer, text: str) -> bool:
    try:
        return bool(featurizer.read(text).spans)
    except TooLongError:
        return False
