"""A record in the shape of Rasa's `POST /model/parse`."""

from typing import Any

from hf_slu.core.record import Record, Slot

FALLBACK = "nlu_fallback"
_EXTRACTOR = "hf-slu"


def as_rasa(record: Record) -> dict[str, Any]:
    """Rasa calls `faq/price` the retrieval intent `faq`, and looks for its response under the whole name."""
    confidences: dict[str, float] = {}
    for ranked in record["intent_ranking"]:
        name = ranked["intent"].partition("/")[0]
        confidences[name] = round(confidences.get(name, 0) + ranked["confidence"], 4)
    ranking = [{"name": name, "confidence": confidence} for name, confidence in confidences.items()]
    if not record["in_scope"]:  # as Rasa's own fallback classifier does, it goes ahead of the others
        others = [ranked for ranked in ranking if ranked["name"] != FALLBACK]
        ranking = [{"name": FALLBACK, "confidence": round(1 - record["scope_score"], 4)}, *others]
    parsed: dict[str, Any] = {
        "text": record["text"],
        "intent": ranking[0] if ranking else {"name": None, "confidence": 0.0},
        "entities": [_entity(slot) for slot in record["slots"]],
        "intent_ranking": ranking,
    }
    if (intent := record["intent"]) and "/" in intent:
        response = {
            "intent_response_key": intent,
            "utter_action": f"utter_{intent}",
            "confidence": record["confidence"],
        }
        name = intent.partition("/")[0]
        parsed["response_selector"] = {"all_retrieval_intents": [name], name: {"response": response, "ranking": []}}
    return parsed


def _entity(slot: Slot) -> dict[str, Any]:
    return {
        "entity": slot["slot"],
        "start": slot["start"],
        "end": slot["end"],
        "value": slot.get("canonical", slot["value"]),
        **{key: value for key, value in slot.items() if key in ("role", "group")},
        "confidence": slot["confidence"],
        "confidence_entity": slot["confidence"],
        "extractor": _EXTRACTOR,
    }
