"""`pipeline("slu")`: texts in, records out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from transformers import Pipeline

from .errors import SLUError
from .modeling import SLUPredictor
from .schema import Record


class SLUPipeline(Pipeline):
    """A string gives a record, a list gives a list, and a generator is answered lazily.

    An item may also be a record or a data set row with a `text`. Batches are formed by length,
    so `batch_size` is not needed.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not isinstance(self.model, SLUPredictor):
            raise SLUError(f"{type(self.model).__name__} does not predict intents and slots.")
        self.parser = self.model.parser(self.tokenizer.featurizer)

    def __call__(self, inputs: Any, **ignored: Any) -> Any:
        if isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable):
            return self([inputs])[0]
        records = self._forward(self.preprocess(inputs))
        return records if isinstance(inputs, Iterator) else self.postprocess(records)

    def _sanitize_parameters(self, **ignored: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, inputs: Iterable[Any]) -> Iterator[str]:
        return (item.get("text", item) if isinstance(item, Mapping) else item for item in inputs)

    def _forward(self, texts: Iterable[str]) -> Iterator[Record]:
        return self.parser.stream(texts)

    def postprocess(self, records: Iterable[Record]) -> list[Record]:
        return list(records)
