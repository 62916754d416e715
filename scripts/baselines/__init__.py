"""The systems that hf-slu is compared with. Each has `fit(rows, validation, seed)`, which returns a predictor."""
