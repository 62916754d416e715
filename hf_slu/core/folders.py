"""The files by which the folder of a checkpoint or of an export is known."""

from pathlib import Path

CONFIG_FILE, VOCABULARY_FILE, PIECES_FILE = "config.json", "words.json", "pieces.json"
GRAPH_FILE, RUNTIME_FILE, TRANSITIONS_FILE = "model.onnx", "runtime.json", "transitions.npy"


def is_checkpoint(folder: str | Path) -> bool:
    return Path(folder, CONFIG_FILE).exists() and Path(folder, VOCABULARY_FILE).exists()


def is_export(folder: str | Path) -> bool:
    """A graph that lies beside a checkpoint is older than it, or some other tool's."""
    return Path(folder, GRAPH_FILE).exists() and not is_checkpoint(folder)
