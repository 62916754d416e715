"""Write a model's card from the run that made it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, FileSystemLoader

CARD_FILE = "README.md"
MODEL_PLACEHOLDER = "FOLDER_OR_REPO_ID"
_TEMPLATES = Path(__file__).with_name("model_cards")
_METRIC_TYPES = {"slot_f1": "f1", "intent_accuracy": "accuracy", "exact_match": "exact_match"}


@dataclass
class Run:
    """What a card says of training. `scores` are on `held_out` rows that were not trained on."""

    recipe: str
    rows: int
    log_lines: int
    held_out: int = 0
    scores: Mapping[str, float] = field(default_factory=dict)


def write_card(folder: Path, config: Any, run: Run) -> None:
    scores = {name: round(float(run.scores[name]), 2) for name in _METRIC_TYPES if name in run.scores}
    results = [
        EvalResult("token-classification", "held-out", "Held-out rows", _METRIC_TYPES[name], value, metric_name=name)
        for name, value in scores.items()
    ]
    base_model = getattr(config, "encoder_name", None)
    header = ModelCardData(
        library_name="transformers",
        tags=["hf-slu", "intent-detection", "slot-filling"],
        base_model=base_model,
        model_name=config.model_type,
        eval_results=results or None,
    )
    templates = Environment(loader=FileSystemLoader(_TEMPLATES), trim_blocks=True, keep_trailing_newline=True)
    card = templates.get_template("template.md.jinja").render(
        header=header.to_yaml(),
        family=config.model_type,
        base_model=base_model,
        intents=_as_code(config.intents),
        slots=_as_code([str(slot_type) for slot_type in config.slot_types]),
        run=run,
        scores=scores,
        placeholder=MODEL_PLACEHOLDER,
        version=version("hf-slu"),
    )
    (folder / CARD_FILE).write_text(card, "utf-8")


def _as_code(names: list[str]) -> str:
    """A JSON list for a fenced block, which no name can close or leave."""
    return json.dumps(names, ensure_ascii=False).replace("`", r"\u0060").replace("<", r"\u003c")
