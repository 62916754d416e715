"""Read value lists and synonyms that are kept apart from the utterances."""

from pathlib import Path

from hf_slu.core.errors import SLUError
from hf_slu.data.tables.columns import plain_name
from hf_slu.text.lexicon import ANY_SLOT, Lexicon

from .corpus import ReadOptions
from .files import read_lines
from .loading import existing, is_plain_text, read_corpus, streamed_table
from .readers import sheets

# The header of a table is found by these names.
_COLUMNS = ReadOptions(text_column="value", intent_column="slot", slots_column="canonical")


def read_lexicon(source: str | Path) -> Lexicon:
    """Read a table with the columns slot, value and canonical; a list named for its slot; or any export."""
    path, lexicon = existing(source), Lexicon()
    rows = streamed_table(path, _COLUMNS) if path.is_file() else None
    if path.suffix.lower() == ".xlsx":
        rows = [row for _, sheet in sheets.workbook_sheets(path, _COLUMNS) for row in sheet or ()]
    if rows is not None:
        for where, cells in rows:
            row = {plain_name(name): "" if cell is None else str(cell).strip() for name, cell in cells.items()}
            slot, value, canonical = (row.get(name, "") for name in ("slot", "value", "canonical"))
            if not value or not (slot or canonical):
                raise SLUError(
                    f"{where}: a row needs a value, and a slot or a canonical form. The columns are {', '.join(cells)}."
                )
            if slot:
                lexicon.add_value(slot, value, canonical)
            else:
                lexicon.add_synonym(value, canonical, ANY_SLOT)
    elif is_plain_text(path):
        for _, line in read_lines(path):
            lexicon.add_value(path.stem, line)
    else:
        lexicon = read_corpus(path).lexicon
    if not lexicon:
        raise SLUError(f"{path}: found no values, synonyms or regexes.")
    return lexicon
