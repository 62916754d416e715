"""From a model's scores to records. Free of torch."""
