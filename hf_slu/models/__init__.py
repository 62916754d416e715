"""Models, and the text handling they need. Flat and self-contained: it ships with checkpoints."""
