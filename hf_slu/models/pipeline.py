"""`pipeline("slu")`: texts in, records out."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import Pipeline

from hf_slu.core.errors import SLUError
from hf_slu.parsing.calibration import DEFAULT_SCOPE_THRESHOLD
from hf_slu.parsing.parser import Parser
from hf_slu.speech.routing import Router

from .devices import choose_device
from .lean_bert import with_packed_encoder
from .modeling import SLUPredictor
from .phrase_sampling import sample_phrases
from .saving import SafeSaving

_UNNEEDED_OPTIONS = {"batch_size", "num_workers", "dtype"}  # `pipeline` may pass these to any pipeline
_WATCHED = 8  # numbers of each tensor, enough to show that it has changed


class SLUPipeline(SafeSaving, Pipeline):
    """A string gives a record, a list gives a list, and a generator is answered lazily.

    An item may also be a record or a data set row with a `text` and a `context`. Batches are formed by length,
    so `batch_size` is not needed. `scope_threshold` may be given here or with each call.

    An item may be audio too, as the audio pipelines take it, which the Whisper model `asr` transcribes.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def __init__(
        self,
        model: Any,
        *args: Any,
        scope_threshold: float = DEFAULT_SCOPE_THRESHOLD,
        asr: str | Path | None = None,
        **kwargs: Any,
    ) -> None:
        if kwargs.get("device") is None and not hasattr(model, "hf_device_map"):
            kwargs["device"] = choose_device()
        super().__init__(model, *args, **kwargs)
        if not isinstance(self.model, SLUPredictor):
            raise SLUError(f"{type(self.model).__name__} does not predict intents and slots.")
        self.scope_threshold, self.asr = scope_threshold, asr
        self._copy_model()

    @property
    def router(self) -> Router:
        """It has copies of some weights, so it is built anew when the model has been trained or moved."""
        if self._model_state() != self._copied_state:
            self._copy_model()
        return self._router

    @property
    def parser(self) -> Parser:
        return self.router.parser

    def _copy_model(self) -> None:
        parser = with_packed_encoder(self.model.eval()).parser(self.tokenizer.featurizer)
        self._router = Router(parser, partial(sample_phrases, self.model, self.tokenizer), self.asr)
        self._tails = [weights.flatten()[-_WATCHED:] for weights in self.model.state_dict().values()]
        self._copied_state = self._model_state()

    def _model_state(self) -> tuple[Any, ...]:
        """The tails share the tensors' memory. torch's own count of writes would miss those of fused optimizers."""
        model, values = self.model, torch.cat(self._tails).float().numpy(force=True)
        return values.tobytes(), model.training, model.device, *model.children()

    def __call__(self, inputs: Any, scope_threshold: float | None = None, **options: Any) -> Any:
        self._sanitize_parameters(**options)
        return self._forward(inputs, self.scope_threshold if scope_threshold is None else scope_threshold)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if unknown := sorted(options.keys() - _UNNEEDED_OPTIONS):
            raise SLUError(f"This pipeline has no option {', '.join(unknown)}. It takes only scope_threshold.")
        return {}, {}, {}

    def _forward(self, inputs: Any, scope_threshold: float = DEFAULT_SCOPE_THRESHOLD) -> Any:
        return self.router(inputs, scope_threshold)

    # The parser does the work of these two, as it does for an exported model.
    def preprocess(self, inputs: Any) -> Any:
        return inputs

    def postprocess(self, records: Any) -> Any:
        return records

    def _write_files(self, folder: Path, *args: Any, **kwargs: Any) -> None:
        """The stock way adds a `pipeline.py`. The model's own code already registers this class."""
        self.model.save_pretrained(folder, *args, **kwargs)
        self.tokenizer.save_pretrained(folder)
