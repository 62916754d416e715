import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_slu.recipes.fitting import steps_for_each
from hf_slu.recipes.plan import make_plan

row_counts = st.integers(20, 200_000) | st.sampled_from([400, 500, 1000, 2000, 6000])
line_counts = st.integers(0, 100_000) | st.sampled_from([0, 1499, 7999, 13_999])


def work(plan):
    """The rows that each stage trains on, and the lines that are labeled."""
    taught = plan.self_training
    steps = [plan.tagger_steps, plan.encoder_steps, plan.catch_up_steps, taught.steps, taught.closing_steps]
    return [count * plan.batch_size for count in steps] + [taught.lines]


@settings(max_examples=500)
@given(row_counts, line_counts, st.sampled_from([(1, 0), (0, 1)]))
def test_one_more_row_or_line_changes_the_plan_only_a_little(rows, lines, more):
    before, after = make_plan(rows, lines), make_plan(rows + more[0], lines + more[1])
    assert work(after) == pytest.approx(work(before), rel=0.02, abs=3 * before.batch_size)
    assert abs(after.batch_size - before.batch_size) <= 1 and after.scarcity == pytest.approx(before.scarcity, abs=0.01)


@given(row_counts, line_counts, st.integers(0, 3))
def test_every_row_is_learned_and_any_logs_are_used(rows, lines, most):
    plan = make_plan(rows, lines, most_rounds=most)
    assert plan.encoder_steps * plan.batch_size >= rows * 0.8 and plan.catch_up_steps
    assert (plan.encoder_steps + plan.catch_up_steps) * plan.batch_size >= rows
    taught = plan.self_training
    assert taught.rounds == (min(most, 2) if lines else 0)
    assert not taught.rounds or (0 < taught.lines <= lines and taught.steps and taught.closing_steps)


def test_the_work_stops_growing_with_the_logs():
    assert work(make_plan(2000, 100_000)) == pytest.approx(work(make_plan(2000, 30_000)), rel=0.06)


def test_more_processes_shorten_a_large_run_and_leave_a_small_one_its_updates():
    large, small = make_plan(50_000, 0).encoder_steps, make_plan(100, 0).encoder_steps
    assert steps_for_each(large, 4) == pytest.approx(large / 4, abs=1) and steps_for_each(small, 4) == small
