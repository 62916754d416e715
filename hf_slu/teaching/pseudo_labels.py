"""Label logs with a model, and keep the lines it is surest of."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from hf_slu.core.context import as_input
from hf_slu.core.nesting import intent_names, walk, with_tree
from hf_slu.core.record import Record, has_slot_labels
from hf_slu.data.edits.swapping import kind_of
from hf_slu.models.loading import Checkpoint
from hf_slu.parsing.intents import IntentCoder
from hf_slu.parsing.slots import SlotCoder
from hf_slu.training.inference import RawScores, parse_texts, score_texts

from .candidates import Candidate, choose, choose_together, find_candidates
from .prototypes import examples_by_intent

_NEIGHBORS = 6
_SHARPNESS = 3.0  # how much more a near neighbor counts than a far one
_SPREADS = 8
_LABELED_SHARE = 0.25  # labeled rows for each guessed one, at the least
_RARE_SLOT, _MOST_REPEATS = 1 / 60, 4  # a share of the lines; how often a line with a rarer slot may come


def label(checkpoint: Checkpoint, scored: Sequence[RawScores], labeled: Sequence[Record] = ()) -> list[Record]:
    """Return synthetic records, whose `confidence` is that of the whole parse.

    Given `labeled` rows, the lines are labeled together with those and with each other: intents
    are pooled among neighbors, and parses are held against a grammar of all the others.
    """
    if not scored:
        return []
    model, featurizer = checkpoint.model, checkpoint.featurizer
    coder = SlotCoder(model.config.schema, model.transitions())
    has_one_intent = bool(model.config.intents) and not model.config.intent_sets
    names = model.config.intents if has_one_intent else [None]
    intents = _intent_shares(checkpoint, scored, labeled) if has_one_intent else torch.ones(len(scored), 1)
    penalties = model.tag_penalties(torch.eye(len(names), device=model.device)).numpy(force=True)
    candidates = find_candidates(coder, [one.tag_scores for one in scored], intents.numpy(), penalties)
    if parsed := [row for row in labeled if has_slot_labels(row) and coder.slot_types]:
        lines = [tuple(featurizer.words(one.utterance.text).forms) for one in scored]
        for row in parsed:
            spans, forms = featurizer.words(row["text"])
            intent = names.index(row["intent"]) if row["intent"] in names else -1
            lines.append(tuple(forms))
            candidates.append([Candidate(0, intent, coder.to_chunks(spans, row))])
        kinds = [kind_of(slot_type.slot) for slot_type in coder.slot_types]
        # The more rows the tagger has learned from, the less it needs the grammar.
        choices = choose_together(lines, candidates, kinds, min(1, 10 / math.sqrt(len(parsed))))
    else:
        choices = [choose(rivals) for rivals in candidates]
    records, sets = [], IntentCoder(model.config.schema, model.trust.calibration)
    for (utterance, tag_scores, intent_scores, *_), (candidate, probability) in zip(scored, choices, strict=False):
        record: Record = {
            **as_input(utterance.turn),
            "intent": names[candidate.intent],
            "slots": coder.to_slots(utterance, candidate.chunks),
            "confidence": probability,
            "synthetic": True,
        }
        if sets.has_sets:
            record = _with_intent_set(record, sets, intent_scores)
        if coder.depth:
            scores = tag_scores + penalties[candidate.intent]
            (nodes,) = coder.decode_within([utterance], scores[None], [record["slots"]])
            record = with_tree(record, nodes)
            record["confidence"] *= min((node.label.get("confidence", 1) for node in walk(nodes)), default=1)
        records.append(record)
    return records


def _with_intent_set(record: Record, coder: IntentCoder, logits: np.ndarray) -> Record:
    (ranking,), _ = coder.decode(logits[None])
    members = coder.chosen(ranking, record["text"])
    sureness = math.prod(max(one["confidence"], 1 - one["confidence"]) for one in ranking)
    main = members[0]["intent"] if members else None
    return {**record, "intent": main, "intents": members, "confidence": record["confidence"] * sureness}


def without_several_requests(checkpoint: Checkpoint, scored: Sequence[RawScores]) -> list[RawScores]:
    """Such a line would be taught as one request. Where its parts share an intent, the cut may well be wrong."""
    suspects = parse_texts(checkpoint, [one.utterance.turn for one in scored if one.seems_several])
    several = {record["text"] for record in suspects if len(intent_names(record)) > 1}
    return [one for one in scored if one.utterance.text not in several]


def _intent_shares(checkpoint: Checkpoint, scored: Sequence[RawScores], labeled: Sequence[Record]) -> Tensor:
    names = checkpoint.model.config.intents
    shares = torch.as_tensor(np.stack([one.intent_scores for one in scored])).softmax(1)
    known = {row["text"]: names.index(name) for name, rows in examples_by_intent(labeled).items() for row in rows}
    if not known:
        return shares
    fixed = score_texts(checkpoint, list(known))
    certain = torch.eye(len(names))[[known[one.utterance.text] for one in fixed]]
    vectors = torch.as_tensor(np.stack([one.vector for one in [*scored, *fixed]]))
    return pool_with_neighbors(vectors, shares, certain)


def pool_with_neighbors(vectors: Tensor, guessed: Tensor, certain: Tensor) -> Tensor:
    """Spread intent probabilities over the graph of nearest utterances. `vectors` has the guessed rows first."""
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1)
    # Few lines for each intent make fewer neighbors trustworthy.
    count = min(_NEIGHBORS, len(vectors) // (2 * guessed.shape[1]))
    nearest = [(part @ vectors.T).topk(count + 1) for part in vectors[: len(guessed)].split(1024)]
    weights = (_SHARPNESS * torch.cat([part.values for part in nearest])).softmax(1)[..., None]
    neighbors, pooled = torch.cat([part.indices for part in nearest])[:, 1:], guessed
    for _ in range(_SPREADS):
        pooled = weights[:, 0] * guessed + (weights[:, 1:] * torch.cat([pooled, certain])[neighbors]).sum(1)
    return pooled


def surest(records: Sequence[Record], share: float = 0.8) -> list[Record]:
    """Keep `share` of the lines of each intent and set of slots, so that easy kinds do not crowd out hard ones."""
    groups = defaultdict(list)
    for record in sorted(records, key=lambda record: -record["confidence"]):
        groups[record["intent"], frozenset(slot["slot"] for slot in record["slots"])].append(record)
    return [record for group in groups.values() for record in group[: math.floor(share * len(group) + 0.5)]]


def with_rare_slots_repeated(records: Sequence[Record]) -> list[Record]:
    """A model guesses a rare slot even more rarely than it occurs, so each round would make it rarer still."""
    counts = Counter(slot["slot"] for record in records for slot in record["slots"])
    wanted = _RARE_SLOT * len(records)
    repeats = {name: min(_MOST_REPEATS, round(math.sqrt(wanted / count))) for name, count in counts.items()}
    return [record for record in records for _ in range(max([1, *(repeats[one["slot"]] for one in record["slots"])]))]


def mixed(guessed: list[Record], labeled: Sequence[Record]) -> list[Record]:
    """Repeat the labeled rows, so that the guesses do not drown them out."""
    return guessed + list(labeled) * max(1, round(_LABELED_SHARE * len(guessed) / len(labeled)))
