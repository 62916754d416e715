"""The noise that training adds, and what a model gains from it."""

import random

from helpers import QUICK, ROWS, records, row, values
from hypothesis import given
from hypothesis import strategies as st

import hf_slu
from hf_slu.core.record import innermost
from hf_slu.data.edits.chatter import ENGLISH_CHATTER
from hf_slu.data.edits.numerals import NumeralSwitch
from hf_slu.data.edits.typos import with_typos
from hf_slu.data.record_checks import as_record
from hf_slu.text.number_words import number_spellings


@given(records() | st.sampled_from(ROWS), st.integers())
def test_noisy_rows_are_valid_and_keep_their_labels(record, seed):
    record, generator = record | {"slots": innermost(record)}, random.Random(seed)
    chatty, misspelled = ENGLISH_CHATTER.add_to(record, generator), with_typos(record, generator, 1)
    assert as_record(chatty, "") == chatty and values(chatty) == values(record)
    assert as_record(misspelled, "") == misspelled and len(misspelled["slots"]) == len(record["slots"])


def test_typos_are_of_every_kind_and_never_join_a_value_to_its_neighbor():
    source, generator = row("don't phone [São Paulo](city) today"), random.Random(0)
    rows = [with_typos(source, generator, 0.5) for _ in range(1000)]
    seen = " ".join(one["text"] for one in rows)
    assert all(slip in seen for slip in ("dont", "Sao", "SãoPaulo", "tdoay", "toay", "todday", "tosay", "todey"))
    assert all(
        one["text"][slot["start"] - 1] == one["text"][slot["end"]] == " " for one in rows for slot in one["slots"]
    )


def test_a_courtesy_that_is_a_row_of_its_own_gets_no_chatter():
    thanks = row("thank you", "thanks")
    assert all(ENGLISH_CHATTER.add_to(thanks, random.Random(seed)) == thanks for seed in range(20))


def test_numbers_change_between_digits_and_words_in_the_datas_language():
    english, spanish = number_spellings([], True), number_spellings(["dos", "tres", "siete"], False)
    switched = NumeralSwitch(english)(row("this one for [2](n) at [Twenty one](age), not 7:30"), random.Random(0))
    assert switched == row("this one for [two](n) at [21](age), not 7:30")
    assert NumeralSwitch(spanish)(row("a las [8](hour)"), random.Random(0)) == row("a las [ocho](hour)")
    assert number_spellings(["zwei", "drei"], False) == {}


def test_a_model_trained_with_noise_keeps_courtesies_out_of_its_slots(tmp_path, encoder):
    """The values are open-ended, so only the noise can show that a courtesy is no part of one."""
    generator = random.Random(0)

    def title():
        return " ".join("".join(generator.choices("abdeiklmnorstu", k=5)) for _ in range(generator.randint(1, 3)))

    rows = [row(f"play [{title()}](title)", "play") for _ in range(60)]
    rough = [row(f"play [{title()}](title) {closer}", "play") for closer in ("thanks", "please", "bye") * 10]
    scores = {}
    for noise in (0, 2):  # so short a run sees each courtesy only a few times
        settings = QUICK | {"max_steps": 130, "noise": noise, "calibrate": False}
        parse = hf_slu.train(rows, tmp_path / str(noise), encoder=encoder, settings=settings, progress=False)
        scores[noise] = hf_slu.evaluate(parse, rough)["slot_f1"]
    assert scores[2] >= max(80, scores[0] + 30)
