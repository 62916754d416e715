"""Write a benchmark task as the folder that the other scripts take.

python scripts/task.py snips-131 FOLDER [--seed 0] [--source FOLDER]
"""

import argparse
from pathlib import Path

import hf_slu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", help="CORPUS-N or CORPUS-all")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the shuffle")
    parser.add_argument("--source", type=Path, help="a folder with the corpora, in place of a download")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists")
    hf_slu.load_task(options.task, options.seed, options.source).write(options.folder)


if __name__ == "__main__":
    main()
