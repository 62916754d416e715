"""The torch models, with their configs, tokenizer and pipeline."""
