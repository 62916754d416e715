"""How long each stage of the default recipe runs.

Every rule is continuous in the numbers of real rows and log lines, and neither a clock nor the hardware has a say.
"""

import math
from typing import NamedTuple

BATCH = 16

_FEWEST_STEPS = 110  # what an encoder needs to learn to tag at all
_PASSES = 3.5  # over the labeled rows; each row adds less, once there are tens of thousands
_ROWS_AT_HALF_PASSES = 80_000
_PASSES_IN_PLACE_OF_LOGS = 1.5  # times as many again, at the most
_AMPLE_LINES = 12_000  # more lines than this add next to nothing to a model of this size
_STEPS_FOR_AMPLE_LINES = 180  # the first model's mistakes are taught on, so a longer start pays back
_LINES_PER_STEP = 18  # in self-training: less than one pass, as a second would only memorize mistakes
_AMPLE_STEPS = 300  # of self-training
_MOST_ROUNDS = 2
_AMPLE_NESTING = 0.1  # with this share of nested rows there is much more to learn, and the rows get twice the steps
_ROWS_AT_HALF_SCARCITY = 600
_ROWS_AT_DOUBLE_BATCH = 12_000
_LIKENESS_WEIGHT, _TEXTS_AT_HALF_LIKENESS = 10.0, 100


class SelfTraining(NamedTuple):
    """The first `lines` of the logs are labeled `rounds` times, and learned. A short run on the rows closes it."""

    rounds: int
    lines: int
    steps: int
    closing_steps: int

    @property
    def extent(self) -> float:
        """Rises from 0 for no self-training to 1 for as much as it takes to change a model throughout."""
        return min(1, self.steps / _AMPLE_STEPS)


class Plan(NamedTuple):
    """Steps are for batches of `batch_size` rows.

    Attributes:
        catch_up_steps: The end of the encoder's first run, in which the held-out rows join.
        scarcity: Near 1 for a few rows, and near 0 for thousands. The scarcer, the more values are swapped.
    """

    tagger_steps: int
    encoder_steps: int
    catch_up_steps: int
    self_training: SelfTraining
    batch_size: int
    scarcity: float

    @property
    def roughness(self) -> float:
        """How much noise the catch-up steps get.

        Noise teaches a model to pass over strange words, so it would miss values in the logs. The longer
        self-training is, the more of the noise is left to that.
        """
        return 1 - self.self_training.extent


def make_plan(rows: int, lines: int, effort: float = 1, most_rounds: int = 2, nested: float = 0) -> Plan:
    """`lines` are those of the logs that may be labeled. `nested` is the share of rows with slots within slots."""
    # A larger batch is cheaper for each row, and much data does not need so many updates.
    batch_size = round(BATCH * math.sqrt(1 + 3 * rows / _ROWS_AT_DOUBLE_BATCH))
    passes = max(1, _PASSES / (1 + rows / _ROWS_AT_HALF_PASSES))
    log_share = min(1, lines / _AMPLE_LINES)
    # Without logs, many rows have to do the work of self-training too.
    passes *= 1 + _PASSES_IN_PLACE_OF_LOGS * (1 - log_share) * rows / (rows + _AMPLE_LINES)
    steps_for_rows = passes * rows / batch_size
    steps = _FEWEST_STEPS + steps_for_rows + max(_STEPS_FOR_AMPLE_LINES * log_share, 100 * (1 - log_share))
    row_factor = 1 + min(1, nested / _AMPLE_NESTING)
    steps *= row_factor
    scarcity = 1 / (1 + rows / _ROWS_AT_HALF_SCARCITY)
    # Of few rows, each one shows something new, so those that were held out get half of the run.
    catch_up = steps * (0.2 + 0.35 * scarcity)
    tagger_steps = max(300, 380 * log_share, steps_for_rows)  # the language model needs two passes over the logs

    def scaled(size: float) -> int:
        return math.ceil(effort * size)

    # A model that knows more labels more lines well, but lines add little beside labels that outnumber them.
    size = min(lines, _AMPLE_LINES * (1 - 0.6 * scarcity)) * lines / (lines + rows) if most_rounds else 0
    taught_steps = size * BATCH / batch_size / _LINES_PER_STEP
    closing_steps = row_factor * min(taught_steps / 2, 30 + rows / batch_size)  # one pass, which has the last word
    rounds = min(most_rounds, _MOST_ROUNDS) if lines else 0
    teaching = SelfTraining(rounds, min(lines, scaled(size)), scaled(taught_steps), scaled(closing_steps))
    first_steps = scaled(tagger_steps), scaled(steps - catch_up), scaled(catch_up)
    return Plan(*first_steps, teaching, batch_size, scarcity)


def likeness_weight(texts: int, intents: int) -> float:
    """A head that saw few texts of each intent leans on a few words, and likeness to the rows steadies it."""
    return round(_LIKENESS_WEIGHT / (1 + texts / max(intents, 1) / _TEXTS_AT_HALF_LIKENESS), 2)
