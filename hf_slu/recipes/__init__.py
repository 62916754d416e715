"""`train`, the recipes as lists of stages, and the runner."""
