"""Read the lines that there are to label, and say on stderr which are left out."""

from pathlib import Path
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import counted, say
from hf_slu.data.corpus import ReadOptions
from hf_slu.data.logs import MAX_LOG_CHARACTERS, LogSample, read_logs, sample_logs


def lines_to_label(logs: Any, options: ReadOptions | None) -> LogSample:
    sample = sample_logs(read_logs(logs, options, say))
    if sample.too_long:
        say(f"Left out {counted(sample.too_long, 'line')} of more than {MAX_LOG_CHARACTERS} characters.")
    if not sample:
        raise SLUError(f"{name_of(logs)}: found no line to label.")
    return sample


def name_of(logs: Any) -> str:
    return str(logs) if isinstance(logs, str | Path) else "The logs"
