import errno
import json
import os
import subprocess
import sys

import pytest
import torch
from helpers import LOGS, QUICK, ROWS, build_encoder, largest_difference, row, values
from safetensors.torch import load_file

import hf_slu
from hf_slu.models import encoders
from hf_slu.recipes.shared_private import RECIPES
from hf_slu.teaching.pseudo_labels import pool_with_neighbors, surest

BRIEF = QUICK | {"max_steps": 3}
RESUMABLE = QUICK | {"max_steps": 4, "save_steps": 2}  # nine stages of four steps


def weights(folder):
    return load_file(folder / "model.safetensors")


def train(folder, rows=ROWS, **options):
    return hf_slu.train(rows, folder, **{"unlabeled": LOGS, "settings": BRIEF, "progress": False} | options)


SPACES = {
    "adversarial": "tagger shared lm discriminator",
    "adversarial-sentence": "tagger shared lm discriminator",
    "adversarial-random-labels": "tagger shared lm discriminator",
    "adversarial-no-lm-space": "tagger shared discriminator",
    "shared-private": "tagger shared lm",
    "shared-embeddings": "tagger lm",
    "lm-embeddings": "tagger lm",
    "shared-hidden": "shared",
    "pseudo": "tagger",
    "bilstm": "tagger",
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_of_the_papers_systems_has_its_spaces(tmp_path, recipe):
    train(tmp_path, recipe=recipe)
    modules = {name.split(".")[0].removesuffix("_space") for name in weights(tmp_path)}
    assert modules & {"tagger", "shared", "lm", "discriminator"} == set(SPACES[recipe].split())


@pytest.mark.parametrize(("logs", "rounds", "guessed"), [(LOGS, 1, [0, 1]), (LOGS, 0, [0]), (None, 1, [0])])
@pytest.mark.parametrize("recipe", ["sdvae", "srnn"])
def test_a_semi_supervised_recipe_labels_its_logs_once(tmp_path, monkeypatch, recipe, logs, rounds, guessed):
    stages, start = [], hf_slu.SLUTrainer.train
    monkeypatch.setattr(
        hf_slu.SLUTrainer, "train", lambda own, *rest: (stages.append(own.train_dataset), start(own, *rest))
    )
    settings = {"word_vectors": None, "hidden_size": 16, "max_steps": 3, "rounds": rounds}
    parse = train(tmp_path, recipe=recipe, unlabeled=logs, settings=settings)
    assert [any(one.get("synthetic") for one in rows) for rows in stages] == guessed
    assert {one["text"] for one in ROWS} <= {one["text"] for one in stages[-1]}
    assert parse.model.trust.calibration.has_scope


def test_the_papers_own_settings_can_be_expressed(tmp_path):
    model = {"embedding_size": 100, "hidden_size": 100, "init_range": 0.2, "dropout": 0.5, "lm_dropout": 0.5}
    model |= {
        "use_crf": False,
        "use_spelling": False,
        "decoding": "argmax",
        "lm_projection_size": None,
        "lm_directions": 1,
    }
    training = {"optim": "sgd", "learning_rate": 0.02, "lr_scheduler_type": "constant", "num_train_epochs": 10}
    parse = train(tmp_path, recipe="adversarial", settings=model | training | {"per_device_train_batch_size": 10})
    assert {name: getattr(parse.model.config, name) for name in model} == model
    assert hf_slu.load(tmp_path)(ROWS) == parse(ROWS)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
def test_each_kind_of_tokenizer_is_aligned_and_trains(tmp_path, kind):
    encoder = build_encoder(kind, tmp_path / "encoder")
    train(tmp_path / "model", encoder=encoder, unlabeled=None, settings=QUICK | {"max_steps": 30})
    parse = hf_slu.load(tmp_path / "model")
    assert values(parse("fly to Oslo")) == [("city", "Oslo")]
    featurizer = parse.tokenizer.featurizer
    read = parse.tokenizer("Fly  to Oslo2")
    pieces = [featurizer.aligner.tokenizer.id_to_token(piece) for piece in read["piece_ids"]]
    assert ["".join(piece.lstrip("#Ġ▁") for piece in pieces[first:stop]) for first, stop in read["piece_ranges"]] == [
        "fly",
        "to",
        "oslo",
        "2",
    ]
    assert (pieces[0], pieces[-1]) == ("<s>", "</s>")


@pytest.mark.parametrize("architecture", ["mpnet", "distilbert", "deberta-v2"])
def test_other_architectures_train_in_bf16_and_load(tmp_path, architecture):
    encoder = build_encoder("wordpiece", tmp_path / "encoder", architecture)
    parse = train(tmp_path / "model", encoder=encoder, settings=BRIEF | {"bf16": True})
    for loaded, trained in zip(hf_slu.load(tmp_path / "model")(ROWS), parse(ROWS), strict=True):
        assert values(loaded) == values(trained) and loaded["confidence"] == pytest.approx(
            trained["confidence"], abs=1e-3
        )


@pytest.mark.parametrize("bf16", [False, True])
def test_the_encoder_is_trained_in_the_chosen_precision_after_a_stage_in_another(tmp_path, encoder, bf16):
    seen = set()

    def note(module, inputs, output):
        if module.training and type(module).__name__ == "BertIntermediate":
            seen.add(output.dtype)

    with torch.nn.modules.module.register_module_forward_hook(note):
        train(tmp_path, encoder=encoder, settings=BRIEF | {"bf16": bf16, "max_steps": 2}, unlabeled=None)
    assert seen == {torch.bfloat16 if bf16 else torch.float32}


def test_the_encoder_ignores_padding_while_it_is_trained(tmp_path, encoder):
    parse = train(tmp_path, encoder=encoder, unlabeled=None, device="cpu")
    batches = (["to Oslo"], ["to Oslo", "fly to San José now please"])
    alone, padded = (parse.model(**parse.tokenizer(texts, return_tensors="pt")) for texts in batches)
    assert torch.allclose(alone.emissions[0], padded.emissions[0, :2], atol=1e-5)


def test_the_encoder_starts_from_its_pretrained_weights(tmp_path, encoder):
    train(tmp_path, encoder=encoder, settings=BRIEF | {"encoder_learning_rate": 0})
    kept = {
        name.removeprefix("encoder."): tensor
        for name, tensor in weights(tmp_path).items()
        if name.startswith("encoder.")
    }
    pretrained = load_file(f"{encoder}/model.safetensors")
    assert largest_difference(kept, {name: pretrained[name] for name in kept}) == 0


@pytest.mark.parametrize(
    ("texts", "english"),
    [
        (["what is the weather", "play my café playlist", *["show me the flights"] * 9], True),
        (["large pizza", "extra cheese", "cancel order"], True),
        (["pon una alarma", "quiero escuchar jazz"], False),
        (["wie wird das Wetter morgen", "spiele etwas Musik"], False),
        (["明天去成都"], False),
    ],
)
def test_the_encoder_suits_the_language(monkeypatch, texts, english):
    class Known:
        def get_vocab(self):
            return {"large", "pizza", "extra", "cheese", "cancel", "order", "jazz"}

    monkeypatch.setattr(encoders, "_from_hub", lambda *arguments: Known())
    assert encoders.choose_encoder(texts, has_slots=True) == (encoders.ENGLISH if english else encoders.MULTILINGUAL)


def test_self_training_stores_no_rare_word_of_the_logs(tmp_path, encoder):
    train(tmp_path, encoder=encoder, unlabeled=[*LOGS, "fly to Xanadu", "play Xanadu"])
    assert not any(b"xanadu" in path.read_bytes().lower() for path in tmp_path.iterdir())


def test_neighbors_correct_a_doubtful_intent():
    torch.manual_seed(0)
    vectors = torch.cat([torch.eye(2).repeat_interleave(10, 0), torch.eye(2)]) + 0.05 * torch.randn(22, 2)
    guessed = torch.tensor([[0.4, 0.6]] + [[0.9, 0.1]] * 9 + [[0.1, 0.9]] * 10)
    assert pool_with_neighbors(vectors, guessed, torch.eye(2)).argmax(1).tolist() == [0] * 10 + [1] * 10


def test_the_surest_lines_are_chosen_within_each_intent():
    records = [
        row("x", intent) | {"confidence": share} for intent, share in zip("aabb", (0.9, 0.8, 0.2, 0.3), strict=True)
    ]
    assert [record["confidence"] for record in surest(records, 0.5)] == [0.9, 0.3]


def test_validation_rows_are_never_trained_on(tmp_path, encoder):
    secret = [row(f"fly to [Atlantis](realm) {number}", "myth") for number in range(6)]
    train(tmp_path / "with", encoder=encoder, validation=secret, unlabeled=LOGS + [one["text"] for one in secret])
    train(tmp_path / "other", encoder=encoder, validation=[row("play [Sting](artist)", "play")])
    learned = [weights(tmp_path / name) | {"trust.numbers": torch.zeros(1)} for name in ("with", "other")]
    assert largest_difference(*learned) == 0


def test_a_fresh_process_with_the_rows_in_two_files_gives_the_same_weights(tmp_path, write, encoder):
    for name, rows in (("a", ROWS[1::2]), ("b", ROWS[::2])):
        write(f"data/{name}.jsonl", "\n".join(map(json.dumps, rows)))
    logs = write("logs.txt", "\n".join(reversed(LOGS)))
    command = [sys.executable, "-m", "hf_slu", "train", tmp_path / "data", "--unlabeled", logs, "--encoder", encoder]
    command += [
        "--output",
        tmp_path / "fresh",
        "--seed",
        "7",
        *(f"--set={name}={value}" for name, value in BRIEF.items()),
    ]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "Expect about" in result.stderr and encoder in result.stderr
    train(tmp_path / "here", encoder=encoder, seed=7, device="cpu")
    assert largest_difference(weights(tmp_path / "fresh"), weights(tmp_path / "here")) == 0


def test_fine_tuning_on_a_new_intent_alone_keeps_the_old_ones(trained, tmp_path):
    new = [row(f"buy some [{item}](item)", "buy") for item in ("ham", "green olives", "rice", "tea")]
    train(tmp_path, new, start_from=trained, unlabeled=None, settings={"max_steps": 80, "learning_rate": 0.01})
    found = hf_slu.load(tmp_path)(["buy some rice", "fly to Oslo", "play Adele", "hello"])
    assert [record["intent"] for record in found] == ["buy", "fly", "play", "greet"]
    assert list(map(values, found)) == [[("item", "rice")], [("city", "Oslo")], [("artist", "Adele")], []]


def test_fine_tuning_on_intents_alone_keeps_the_slots(tagger, tmp_path):
    rows = [one | {"slots": []} for one in ROWS]
    train(tmp_path, rows, start_from=tagger, unlabeled=None, settings={"max_steps": 40, "learning_rate": 0.01})
    assert values(hf_slu.load(tmp_path)("fly to Oslo")) == [("city", "Oslo")]


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory, encoder):
    train(folder := tmp_path_factory.mktemp("whole"), encoder=encoder, settings=RESUMABLE)
    return weights(folder)


@pytest.mark.parametrize("fatal_step", [1, 7, 11, 28])
def test_a_run_that_is_cut_short_resumes_to_the_same_weights(tmp_path, encoder, whole_run, monkeypatch, fatal_step):
    options = {"encoder": encoder, "settings": RESUMABLE}
    steps, step = iter(range(1, 100)), hf_slu.SLUTrainer.training_step

    def failing_step(*arguments):
        if next(steps) == fatal_step:
            raise OSError(errno.ENOSPC, "No space left on device")
        return step(*arguments)

    monkeypatch.setattr(hf_slu.SLUTrainer, "training_step", failing_step)
    with pytest.raises(hf_slu.SLUError, match="disk is full"):
        train(tmp_path / "cut", **options)
    with pytest.raises(hf_slu.SLUError, match="had other options"):
        train(tmp_path / "cut", resume=True, seed=1, **options)
    train(tmp_path / "cut", resume=True, **options)
    assert next(steps) - 1 <= 28 + 2, "finished steps were run again"
    assert largest_difference(whole_run, weights(tmp_path / "cut")) == 0


def test_a_model_is_replaced_only_on_request_and_only_by_a_whole_one(tmp_path, encoder):
    train(tmp_path, encoder=encoder)
    (tmp_path / "notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(hf_slu.SLUError, match="already holds a model"):
        train(tmp_path, recipe="bilstm")
    with pytest.raises(hf_slu.SLUError, match="no setting 'dropuot'"):
        train(tmp_path, recipe="bilstm", overwrite=True, settings={"dropuot": 0})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
    train(tmp_path, recipe="bilstm", overwrite=True)
    assert isinstance(hf_slu.load(tmp_path).model, hf_slu.SharedPrivateModel)
    assert {path.name for path in tmp_path.iterdir()} == before.keys() - {"pieces.json"}


def test_spans_that_cannot_be_learned_are_counted_and_named(tmp_path, capsys):
    nested = {
        "text": "big pizza",
        "slots": [{"slot": name, "start": 0, "end": end} for name, end in (("size", 3), ("order", 9))],
    }
    parse = train(tmp_path, [*ROWS, nested, row("to [Osl](city)o", "fly")], recipe="bilstm", progress=True)
    said = capsys.readouterr().err
    assert "1 row with nested labels" in said and "learned as 'Oslo'" in said
    assert [slot["slot"] for slot in parse.model.config.slots] == ["artist", "city", "size"]


@pytest.mark.parametrize("logs", [LOGS, None])
def test_the_fast_recipe_learns_from_a_given_teacher(tmp_path, trained, logs):
    parse = train(
        tmp_path, recipe="fast", teacher=trained, unlabeled=logs, settings=QUICK | {"effort": 0.02, "max_steps": 50}
    )
    assert not hasattr(parse.model, "encoder") and parse.model.trust.calibration.has_scope
    assert hf_slu.evaluate(tmp_path, ROWS)["exact_match"] > 90


def test_a_student_stores_no_rare_word_of_the_logs_and_gets_the_pieces(tmp_path, encoder):
    logs = [*LOGS, "fly to Xanadu", "play Xanadu"]
    train(tmp_path, recipe="fast", encoder=encoder, unlabeled=logs, settings=BRIEF | {"effort": 0.02})
    assert not any(b"xanadu" in path.read_bytes().lower() for path in tmp_path.iterdir())
    assert weights(tmp_path)["embeddings.piece_table"].std() > 0.5


def test_an_intent_that_only_the_teacher_has_is_in_scope(tmp_path, tagger):
    rows, logs = [one for one in ROWS if one["intent"] != "play"], LOGS + [one["text"] for one in ROWS]
    settings = QUICK | {"effort": 0.02, "max_steps": 40}
    record = train(tmp_path, rows, recipe="fast", teacher=tagger, unlabeled=logs, settings=settings)("play Adele")
    assert (record["intent"], record["in_scope"]) == ("play", True)


def test_a_teacher_must_know_the_labels(tmp_path, tagger):
    with pytest.raises(hf_slu.SLUError, match="does not know buy, item"):
        train(tmp_path / "out", [*ROWS, row("buy [ham](item)", "buy")], recipe="fast", teacher=tagger)


@pytest.mark.slow
@pytest.mark.parametrize("name", [encoders.ENGLISH, "FacebookAI/roberta-base", encoders.MULTILINGUAL])
def test_real_encoders(tmp_path, name):
    train(tmp_path, encoder=name, unlabeled=None, settings={"max_steps": 30})
    assert values(hf_slu.load(tmp_path)("fly to Buenos Aires")) == [("city", "Buenos Aires")]


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece"])
def test_a_student_is_shown_the_whole_words_of_any_kind_of_tokenizer(tmp_path, kind):
    words = encoders.load_encoder(build_encoder(kind, tmp_path)).featurizer.aligner.whole_words()
    assert "to" in words and "lo" not in words


def test_a_student_keeps_a_rare_intent(tmp_path, tagger):
    logs = [
        f"fly to {city} {first}{second}" for city in ("Oslo", "Lima") for first in "bcdfghjklmnp" for second in "aeiou"
    ]
    settings = QUICK | {"effort": 0.05, "max_steps": 30}
    parse = train(tmp_path, ROWS[:-3], recipe="fast", teacher=tagger, unlabeled=logs, settings=settings)
    assert parse(ROWS[-4])["intent"] == "greet"


def test_synthetic_rows_do_not_change_the_plan(tmp_path, encoder, capsys):
    rows = ROWS + [one | {"synthetic": True} for one in ROWS * 10]
    train(tmp_path, rows, encoder=encoder, settings=BRIEF | {"max_steps": 1}, progress=True)
    assert "Rounds of self-training: 2" in capsys.readouterr().err
