"""See how a saved model does on labeled rows, and which lines it most needs labels for."""

from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.record import Record
from hf_slu.data.corpus import TEST, VALIDATION, ReadOptions
from hf_slu.data.loading import read_corpus
from hf_slu.data.logs import sample_logs
from hf_slu.data.texts import read_texts
from hf_slu.labeling.suggestions import most_useful
from hf_slu.serving.inference import load, parse_located
from hf_slu.text.fingerprints import Fingerprints

from .assessment import Assessment

MAX_SUGGESTIONS = 5000
_CANDIDATES = 5000  # lines that are parsed, or ten for each suggestion


def assess(model: Any, data: Any, options: ReadOptions | None = None) -> Assessment:
    """Parse the test split, if `data` has several, and keep the answers beside the labels."""
    examples = read_corpus(data, options).choose(TEST, VALIDATION)
    predictions = parse_located(model, ((where, record["text"]) for record, where, _ in examples))
    return Assessment(list(predictions), [example.record for example in examples])


def evaluate(model: Any, data: Any, options: ReadOptions | None = None) -> dict[str, float]:
    """Return the scores of `assess`."""
    return assess(model, data, options).scores


def suggest(
    model: Any, logs: Any, count: int, *, labeled: Any = None, options: ReadOptions | None = None
) -> list[Record]:
    """Return up to `count` lines of `logs` that are most worth labeling, best first, with the model's guesses.

    Lines that the model was trained on are left out if its folder knows them, and so are those of `labeled`.
    """
    if not 0 < count <= MAX_SUGGESTIONS:
        raise SLUError(f"The number of lines to suggest must be between 1 and {MAX_SUGGESTIONS:,}.")
    parse = load(model)
    known = Fingerprints(
        model if isinstance(model, str | Path) else getattr(getattr(parse, "model", None), "name_or_path", None)
    )
    if labeled is not None:
        known.add(example.record for example in read_corpus(labeled).examples)
    lines = (line for line in read_texts(logs, options) if not known.has_utterance(line))
    candidates = sample_logs(lines, max(_CANDIDATES, 10 * count))
    return most_useful(parse(list(filter(parse.parser.featurizer.can_read, candidates))), count, known)
