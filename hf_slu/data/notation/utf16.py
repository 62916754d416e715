"""Microsoft's exports count UTF-16 units, in which an emoji is two."""

from hf_slu.core.errors import SLUError


def code_points(text: str, units: int, where: str) -> int:
    """Convert an offset. One outside the text stays outside, for the record's check to report."""
    encoded = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * units <= len(encoded):
        return units
    try:
        return len(encoded[: 2 * units].decode("utf-16-le"))
    except UnicodeDecodeError:
        raise SLUError(
            f"{where}: the offset {units} falls inside a character. Offsets must count UTF-16 units."
        ) from None
