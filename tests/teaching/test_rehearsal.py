"""Fine-tuning rehearses as much as its data leaves at risk."""

from helpers import ROWS, row

import hf_slu
from hf_slu.core.schema import Schema
from hf_slu.models.loading import load_predictor
from hf_slu.teaching.rehearsal import rehearsal_rows, share_at_risk
from hf_slu.text.fingerprints import Fingerprints

FLIGHTS = [row(f"fly to [town {number}](city)", "fly") for number in range(100)]
SONGS = [row(f"play [band {number}](artist)", "play") for number in range(100)]
OLD = FLIGHTS + SONGS
NEW = [row("off to [Quito](city)", "fly"), row("put on [Bach](artist)", "play")]


def at_risk(rows, learned=OLD):
    return share_at_risk(Schema.of(OLD), Fingerprints().add(learned), rows)


def test_the_more_old_rows_come_back_the_less_is_rehearsed():
    assert [at_risk(NEW), at_risk(NEW + OLD[::2]), at_risk(NEW + OLD)] == [1, 0.5, 0]


def test_a_handful_of_rows_is_no_reminder_even_if_the_model_had_no_more():
    assert at_risk(OLD[::40], learned=OLD[::40]) > 0.8


def test_repeats_of_old_rows_do_not_stand_in_for_the_others():
    assert at_risk(NEW + OLD[::20] * 20) == at_risk(NEW + OLD[::20]) > 0.9


def test_all_is_rehearsed_if_the_data_lacks_a_label():
    assert at_risk(FLIGHTS) == 1
    assert at_risk([one | {"slots": []} for one in OLD]) == 1


def test_all_is_rehearsed_if_the_model_does_not_remember_its_rows():
    """As after a download from the Hub."""
    assert at_risk(NEW + OLD, learned=[]) == 1


def test_a_small_share_rehearses_fewer_rows(trained):
    checkpoint = load_predictor(trained)
    assert 0 < len(rehearsal_rows(checkpoint, 0, 0.05)) < len(rehearsal_rows(checkpoint, 0, 1)) / 3


def test_a_corrected_row_prevails_over_what_the_model_learned(trained, tmp_path):
    rows = [row("hello", "welcome") if one["text"] == "hello" else one for one in ROWS]
    assert hf_slu.load(trained)("hello")["intent"] == "greet"
    settings = {"max_steps": 60, "learning_rate": 0.01}
    tuned = hf_slu.train(rows, tmp_path, start_from=trained, settings=settings, progress=False)
    assert [record["intent"] for record in tuned(["hello", "fly to Oslo"])] == ["welcome", "fly"]
