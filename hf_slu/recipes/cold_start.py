"""Rows for the intents that a schema declares and the labeled rows hardly show."""

from collections import Counter
from collections.abc import Collection, Sequence

import torch

from hf_slu.core.context import as_input
from hf_slu.core.declarations import Declarations
from hf_slu.core.messages import counted
from hf_slu.core.nesting import intent_names, is_intent_set
from hf_slu.core.record import Record
from hf_slu.core.schema import Schema
from hf_slu.teaching.guessed_intents import guess_intents, pick
from hf_slu.teaching.guessed_slots import guess_slots
from hf_slu.text.fingerprints import identity
from hf_slu.text.words import name_words

from .training_data import TrainingData

_ENOUGH_ROWS = 3  # of an intent, for self-training to go on from
# Guessed rows for each intent: the most where there are few intents, and the fewest once they would exceed the total.
_FEWEST_GUESSES, _MOST_GUESSES, _ENOUGH_GUESSES = 20, 150, 2000


def start_from_schema(data: TrainingData, encoder: str | None, device: torch.device) -> None:
    """Add each bare intent's description as a row, and the lines of the logs that are most like it."""
    counts = Counter(name for row in data.rows if row["text"] not in data.template_texts for name in intent_names(row))
    new = [name for name in data.declared.intents if name not in data.known_intents]
    scarce = {name for name in new if counts[name] < _ENOUGH_ROWS}
    if not scarce and not data.rows:  # the earlier model knows them all, but every stage needs some rows
        data.rows = [_described(name, data.declared) for name in data.declared.intents]
        data.schema = Schema.of(data.rows)
    if not scarce or any(map(is_intent_set, data.rows)):  # a guess names one intent, and would deny the others
        return
    is_unlabeled = not data.known_intents and all(row["text"] in data.template_texts for row in data.rows)
    shown = {row["intent"] for row in data.rows}
    added = [_described(name, data.declared) for name in new if name not in shown]
    guessed = _guessed_rows(data, scarce, encoder, device) if data.logs else []
    taken = set(map(identity, guessed))
    data.logs = [line for line in data.logs if identity(as_input(line)) not in taken]
    data.rows += added + guessed
    data.schema = data.schema.extended(Schema.of(data.rows))
    data.remarks += _remarks(data, scarce, guessed, is_unlabeled)


def _described(name: str, declared: Declarations) -> Record:
    text = declared.intents[name].description or " ".join(name_words(name)) or name
    return {"text": text[:300], "intent": name, "slots": [], "slots_unlabeled": True}


def _guessed_rows(
    data: TrainingData, scarce: Collection[str], encoder: str | None, device: torch.device
) -> list[Record]:
    records = guess_intents(data.declared, data.rows, data.logs, encoder, device)
    count = max(_FEWEST_GUESSES * len(scarce), min(_MOST_GUESSES * len(scarce), _ENOUGH_GUESSES))
    rows = [
        guess_slots(row, data.declared, data.lexicon)
        for row in pick([one for one in records if one["intent"] in scarce], count)
    ]
    # A slot that the labeled rows have and a guess cannot find must not be taught to be absent.
    unfindable = {
        one.slot
        for one in data.schema.slot_types
        if data.declared.spec(one.slot).type == "text" and one.slot not in data.lexicon.values
    }
    for row in rows:
        row["from_logs"] = row.pop("synthetic")
        row.pop("confidence", None)
        if not unfindable.isdisjoint(unfindable if (own := data.declared.arguments_of(row["intent"])) is None else own):
            row["slots_unlabeled"] = True
    return rows


def _remarks(data: TrainingData, scarce: Collection[str], guessed: Sequence[Record], is_unlabeled: bool) -> list[str]:
    source = (
        f"the schema and from {counted(len(guessed), 'line')} of the logs whose labels are guesses"
        if guessed
        else "the schema alone"
    )
    if not is_unlabeled:
        return [f"For {counted(len(scarce), 'intent')} with under {_ENOUGH_ROWS} rows, training also uses {source}."]
    remarks = [
        f"No utterance is labeled, so the model learns from {source}. Its accuracy is unknown, and its "
        "confidences are too high. Go on with `hf-slu suggest`, and train again with the corrected rows."
    ]
    if unlearned := sorted({name for name, _ in data.declared.all_specs()} - set(data.schema.slot_names)):
        remarks.append(f"It will not find these slots, of which it has no example: {', '.join(unlearned)}.")
    return remarks
