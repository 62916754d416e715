from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from hf_slu.recipes.plan import make_plan
from hf_slu.recipes.settings import Settings
from hf_slu.training.calibrator import unseen_lines


def plan_for(rows, lines, has_slots=True, fast=False, **settings):
    sizes = {"rows": range(rows), "logs": range(lines), "has_slots": has_slots, "has_fast_hardware": fast}
    return make_plan(SimpleNamespace(**sizes, settings=Settings(settings), scaled=int))


@given(st.integers(1, 30_000), st.integers(0, 100_000), st.booleans(), st.booleans(), st.integers(0, 3))
def test_real_labels_have_the_last_word_and_the_end_of_the_logs_stays_unseen(rows, lines, has_slots, fast, most):
    rounds = plan_for(rows, lines, has_slots, fast, rounds=most).rounds
    assert len(rounds) <= most and all(one.closes for one in rounds[-1:])
    assert all(0 <= one.lines.start < one.lines.stop <= lines - len(unseen_lines(range(lines))) for one in rounds)


def test_the_work_stops_growing_with_the_logs():
    assert plan_for(2000, 20_000) == plan_for(2000, 100_000)
    first, second = plan_for(2000, 20_000).rounds
    assert first.lines.stop == second.lines.start


def test_fast_hardware_buys_more_training_only_on_larger_data():
    assert plan_for(800, 30_000, fast=True) == plan_for(800, 30_000)
    assert plan_for(4000, 30_000, fast=True).rounds[1].lines.stop > plan_for(4000, 30_000).rounds[1].lines.stop
    assert [plan_for(13_000, 0, fast=fast).encoder_batch for fast in (False, True)] == [16, 32]
