"""The `hf-slu` command."""
