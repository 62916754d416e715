"""Make the Auto classes and `pipeline("slu")` know this package. Importing this module does it."""

from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .hybrid import HybridModel
from .modeling import SLUPredictor
from .pipeline import SLUPipeline
from .shared_private import SharedPrivateModel
from .tokenization import SLUTokenizer

MODELS = (SharedPrivateModel, HybridModel)

for model_class in MODELS:
    config_class = model_class.config_class
    AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
    AutoModel.register(config_class, model_class, exist_ok=True)
    AutoTokenizer.register(config_class, SLUTokenizer, exist_ok=True)
    if issubclass(model_class, SLUPredictor):
        AutoModelForTokenClassification.register(config_class, model_class, exist_ok=True)
PIPELINE_REGISTRY.register_pipeline("slu", SLUPipeline, pt_model=AutoModel, type="text")
