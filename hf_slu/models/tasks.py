"""The two tasks of a predictor. Each has `targets`, `loss` and `decode`; only the loss needs torch."""

from torch import Tensor, nn

from hf_slu.parsing.bio import IGNORED
from hf_slu.parsing.intents import IntentCoder
from hf_slu.parsing.slots import SlotCoder

from .crf import CRF


class IntentTask(IntentCoder):
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """An intent that the model lacks can be scored, but has no likelihood."""
        return summed_cross_entropy(logits, targets.masked_fill(targets >= len(self.names), IGNORED))


class SlotTask(SlotCoder):
    def loss(self, logits: Tensor, targets: Tensor, crf: CRF | None = None) -> Tensor:
        """A row with a slot that the model lacks can be scored, but has no likelihood."""
        targets = targets.masked_fill((targets >= self.tag_count).any(1, keepdim=True), IGNORED)
        if crf is None:
            return summed_cross_entropy(logits, targets)
        return crf(logits, targets, targets != IGNORED).mean()


def summed_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    total = nn.functional.cross_entropy(logits.flatten(0, -2).float(), targets.flatten(), reduction="sum")
    return total / len(logits)
