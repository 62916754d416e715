import random

from helpers import ROWS, records, row, values
from hypothesis import given
from hypothesis import strategies as st

from hf_slu.core.nesting import tree
from hf_slu.data.edits.swapping import ValueSwapper
from hf_slu.data.logs import sample_logs
from hf_slu.data.record_checks import as_record
from hf_slu.text.lexicon import Lexicon
from hf_slu.text.lexicon_fitting import fit_lexicon


def test_a_sample_of_logs_depends_neither_on_order_nor_on_repeats():
    lines = [f"line {number}" for number in range(200)]
    sample = sample_logs(lines, 20)
    assert len(sample) == 20 and set(sample) != set(lines[:20])
    assert sample_logs([*reversed(lines), *lines, *[lines[0]] * 200, "", "x" * 500], 20) == sample


@given(st.lists(records(), min_size=1, max_size=4), st.integers())
def test_swapping_keeps_the_frame_and_gives_valid_rows(rows, seed):
    def frame(record):
        edges = [0, *(edge for node in tree(record) for edge in (node.start, node.end)), None]
        return [record["text"][start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    swapped = ValueSwapper(rows, 1.0)(rows[0], random.Random(seed))
    assert as_record(swapped, "") == swapped and frame(swapped) == frame(rows[0])


def test_values_come_from_related_slots_and_the_lexicon():
    rows = [row("from [Oslo](from.city)"), row("to [Lima](to.city)"), *ROWS[-6:]]
    lexicon = Lexicon({"from.city": ["Rome"]})
    lexicon.add_synonym("christiania", "Oslo")
    swap, generator = ValueSwapper(rows, 1.0, fit_lexicon(lexicon, rows)[0]), random.Random(0)
    assert {values(swap(rows[0], generator))[0][1].lower() for _ in range(60)} == {
        "oslo",
        "lima",
        "rome",
        "christiania",
    }


def test_values_that_mark_an_intent_stay_with_it():
    rows = [row(f"{verb} [movie times](thing)", "cinema") for verb in ("find", "show")] + [
        row("find [song](thing)", "search")
    ]
    swap, generator = ValueSwapper(rows, 1.0), random.Random(0)
    assert {swap(rows[0], generator)["text"] for _ in range(30)} == {"find movie times"}


def test_a_value_is_swapped_in_as_often_as_it_occurs():
    rows = [row(f"flight {number} to [Oslo](city)") for number in range(9)] + [row("fly [to Lima](city)")]
    swap, generator = ValueSwapper(rows, 1.0), random.Random(0)
    drawn = [values(swap(rows[0], generator))[0][1] for _ in range(1000)]
    assert 60 < drawn.count("to Lima") < 140
