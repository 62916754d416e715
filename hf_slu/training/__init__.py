"""The trainer, and the recipes that are built on it."""
