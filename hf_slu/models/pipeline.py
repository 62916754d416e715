"""`pipeline("slu")`: texts in, records out."""

from typing import Any

from transformers import Pipeline

from hf_slu.core.errors import SLUError
from hf_slu.parsing.calibration import DEFAULT_SCOPE_THRESHOLD

from .modeling import SLUPredictor


class SLUPipeline(Pipeline):
    """A string gives a record, a list gives a list, and a generator is answered lazily.

    An item may also be a record or a data set row with a `text`. Batches are formed by length,
    so `batch_size` is not needed. `scope_threshold` may be given here or with each call.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, scope_threshold: float = DEFAULT_SCOPE_THRESHOLD, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not isinstance(self.model, SLUPredictor):
            raise SLUError(f"{type(self.model).__name__} does not predict intents and slots.")
        self.parser = self.model.parser(self.tokenizer.featurizer)
        self.scope_threshold = scope_threshold

    def __call__(self, inputs: Any, scope_threshold: float | None = None, **ignored: Any) -> Any:
        return self._forward(inputs, self.scope_threshold if scope_threshold is None else scope_threshold)

    def _forward(self, inputs: Any, scope_threshold: float = DEFAULT_SCOPE_THRESHOLD) -> Any:
        return self.parser(inputs, scope_threshold)

    # The parser does the work of these three, as it does for an exported model.
    def _sanitize_parameters(self, **ignored: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, inputs: Any) -> Any:
        return inputs

    def postprocess(self, records: Any) -> Any:
        return records
