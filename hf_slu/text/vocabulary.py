"""Choose the words that a checkpoint stores."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hf_slu.core.record import Record

from .features import read_words
from .words import is_punctuation

MIN_LOG_LINES = 5
MAX_LOG_WORDS = 20_000


def choose_words(rows: Iterable[Record], logs: Sequence[str]) -> list[str]:
    """Return the words of the labeled rows and the common words of the logs, commonest first.

    Logs hold personal data and checkpoints get shared, so a word that only the logs have must be in
    `MIN_LOG_LINES` of their lines, which must be distinct. Synthetic rows may be made from logs,
    and add no words. Punctuation counts only where labeled rows show how to tag it.
    """
    labeled = Counter(form for row in rows if not row.get("synthetic") for form in set(read_words(row["text"]).forms))
    logged = Counter(form for line in logs for form in set(read_words(line).forms) if not is_punctuation(form))
    common = [form for form, lines in logged.items() if lines >= MIN_LOG_LINES]

    def rank(form: str) -> tuple[int, str]:
        return -labeled[form] - logged[form], form

    return sorted({*labeled, *sorted(common, key=rank)[:MAX_LOG_WORDS]}, key=rank)
