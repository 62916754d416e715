"""What a checkpoint, an export and a push may store."""

import json

import pytest
from helpers import LOGS, QUICK, ROWS, row

import hf_slu

OPENINGS = ("hey", "now", "please", "so", "well")
SECRETS = ["zorblatt", "4111111111111111", "5550123", "4242", "quuxley", "hushmail", "wibbleton", "plinth", "9876543"]
PERSONAL_LOGS = [
    *(f"2027-01-0{day} play Zorblatt on 5550123" for day in range(1, 7)),
    *(f"{opening} pay with 4111111111111111" for opening in OPENINGS),
    *(f"{opening} pay with 4242 4242 4242 4242" for opening in OPENINGS),
]
PERSONAL_ROWS = [row("write to [quuxley@hushmail.test](email)", "write"), row("ring [9876543](phone)", "ring")]


def stored(folder):
    """All text of a model's own files. The code, the weights and the encoder's vocabulary hold none of the user's."""
    names = {path.name for path in folder.iterdir() if path.suffix in (".json", ".md")} - {"pieces.json"}
    return "".join((folder / name).read_text("utf-8") for name in names).lower()


def words(folder):
    return set(json.loads((folder / "words.json").read_bytes())["words"])


@pytest.mark.parametrize("recipe", ["accurate", "fast", "adversarial", "sdvae"])
def test_no_source_leaves_personal_data_in_a_model(tmp_path, write, encoder, recipe):
    lexicon = write("lists.csv", "slot,value,canonical\ncustomer,Plinth,\nphone,9876543,home\ncity,Tromso,\n")
    settings = {"max_steps": 2, "hidden_size": 8, "bf16": False} | ({"effort": 0.02} if recipe == "fast" else {})
    options = {"unlabeled": LOGS + PERSONAL_LOGS, "out_of_scope": ["who is Wibbleton"], "lexicons": [lexicon]}
    parse = hf_slu.train(
        ROWS + PERSONAL_ROWS,
        tmp_path / "model",
        recipe=recipe,
        encoder=None if recipe == "adversarial" else encoder,
        settings=settings,
        progress=False,
        **options,
    )
    hf_slu.train(ROWS, tmp_path / "tuned", start_from=tmp_path / "model", settings={"max_steps": 1}, **options)
    folders = [tmp_path / "model", tmp_path / "tuned"]
    if recipe != "sdvae":
        hf_slu.export(tmp_path / "model", tmp_path / "export", texts=LOGS[:2], int8=False)
        folders.append(tmp_path / "export")
    for folder in folders:
        assert not [secret for secret in SECRETS if f'"{secret}' in stored(folder)] and "tromso" in stored(folder)
    assert parse.tokenizer.featurizer.lexicon.canonical("phone", "9876543") == "home"


def test_a_word_of_the_logs_is_stored_only_if_it_is_common_and_public(tmp_path, encoder):
    logs = [f"{opening} os" for opening in OPENINGS] + [f"{opening} z Xanadu" for opening in OPENINGS[:4]] + ["xanadu"]
    hf_slu.train(ROWS, tmp_path, unlabeled=logs, encoder=encoder, settings=QUICK | {"max_steps": 1}, progress=False)
    assert {"os", "z", "xanadu"} & words(tmp_path) == {"os"}


def test_the_papers_recipes_keep_log_words_on_request_but_never_long_numbers(tmp_path):
    settings = QUICK | {"max_steps": 1, "log_words": True}
    hf_slu.train(ROWS, tmp_path, unlabeled=PERSONAL_LOGS, recipe="adversarial", settings=settings, progress=False)
    assert {"pay", "4111111111111111", "4242"} & words(tmp_path) == {"pay"}


def test_a_dry_run_shows_every_word_and_value(run, tmp_path, write):
    names = [f"town{first}{second}" for first in "abcdefghijklmnopq" for second in "abcdefghijklmnopq"]
    rows = [*(row(f"to [{name}](city)", "fly") for name in names), row("gate 77", "gate")]
    lexicon = write("city.txt", "\n".join(name.upper() for name in names))
    settings = QUICK | {"max_steps": 1}
    hf_slu.train(rows, tmp_path / "model", recipe="bilstm", lexicons=[lexicon], settings=settings, progress=False)
    status, _, shown = run("push", tmp_path / "model", "team/bot", "--dry-run")
    assert status == 0 and all(word in shown for word in [*names, *map(str.upper, names), "77", "gate"])
