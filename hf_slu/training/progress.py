"""Progress on stderr, so that stdout stays free for results."""

from typing import Any

from tqdm.auto import tqdm
from transformers import TrainerCallback


def progress_bar(description: str, total: int, unit: str, shown: bool) -> tqdm:
    bar = tqdm(desc=description, total=total, unit=unit, disable=not shown, dynamic_ncols=True)
    if shown and not bar.fp.isatty():
        bar.mininterval = bar.maxinterval = 20  # a log file keeps every redraw
    return bar


class StageProgress(TrainerCallback):
    """One bar for a stage, showing the latest losses."""

    def __init__(self, description: str, shown: bool) -> None:
        self.description = description
        self.shown = shown

    def on_train_begin(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self.bar = progress_bar(self.description, state.max_steps, "step", self.shown)
        self.bar.update(state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **ignored: Any) -> None:
        if "loss" in logs:
            losses = {name.removesuffix("_loss"): f"{value:.2f}" for name, value in logs.items() if "_loss" in name}
            self.bar.set_postfix(losses, refresh=False)

    def on_train_end(self, args: Any, state: Any, control: Any, **ignored: Any) -> None:
        self.bar.close()
