"""Run a command, and turn a user's mistake into one message."""

import io
import os
import sys
from collections.abc import Sequence

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import say

from .arguments import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        status = arguments.command(arguments) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (SLUError, OSError) as error:
        say(f"hf-slu: {error}")
        return 1
    except ModuleNotFoundError as error:
        say(f"hf-slu: this needs {error.name}, which the full install has: pip install '.[serve]'")
        return 1
    except KeyboardInterrupt:
        return 130
    return status
