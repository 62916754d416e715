"""Draw slot F1 against the number of labels, for the README.

    python scripts/plot.py [RESULTS] [--output docs/labels.svg]

RESULTS has a line for each task of SNIPS and each system, as benchmark.py writes them.
"""

import argparse
from pathlib import Path

from benchmark import read
from matplotlib import pyplot

SYSTEMS = {"accurate": ("hf-slu", "#d1495b"), "jointbert": ("BERT + CRF", "#00798c"), "crfsuite": ("CRFsuite", "#777")}
ALL_ROWS = 13_084


def labels_of(task: str) -> int:
    size = task.split("-")[1]
    return ALL_ROWS if size == "all" else int(size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path, nargs="?", default=Path(__file__).with_name("plot.jsonl"))
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "labels.svg")
    options = parser.parse_args()
    results = read(options.results)
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "", "axes.spines.top": 0, "axes.spines.right": 0}
    figure, axes = pyplot.subplots(figsize=(6.4, 3.2), layout="constrained")
    for system, (name, color) in SYSTEMS.items():
        points = sorted((labels_of(one["task"]), one["slot_f1"]) for one in results if one["system"] == system)
        axes.semilogx(*zip(*points, strict=True), "o-", color=color, label=name)
    sizes = sorted({labels_of(one["task"]) for one in results})
    axes.set(xlabel="Labeled SNIPS utterances; the others are hf-slu's logs", ylabel="Slot F1")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(options.output, metadata={"Date": None} if options.output.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
