"""Align a pretrained encoder's word pieces with our words."""

from array import array
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer

from .words import Span

_WORD_MARKERS = ("▁", "Ġ")  # SentencePiece and byte-level BPE put these before the first piece of a word


class PieceAligner:
    """Cuts groups of words into pieces. A group is one word, or a run of unspaced script."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        probe = tokenizer.encode("a")
        first, last = probe.special_tokens_mask.index(0), probe.special_tokens_mask[::-1].index(0)
        around = probe.ids[:first], probe.ids[len(probe.ids) - last :]
        self.opening, self.closing = (array("q", ids).tobytes() for ids in around)
        self._cut = lru_cache(maxsize=2**12)(self._cut_group)

    def __reduce__(self) -> tuple[type, tuple[Tokenizer]]:
        return type(self), (self.tokenizer,)  # for data loader workers, without the cache

    def has_word(self, word: str) -> bool:
        return any(self.tokenizer.token_to_id(marker + word) is not None for marker in ("", *_WORD_MARKERS))

    def whole_words(self) -> list[str]:
        """Return the pieces that are words of letters by themselves, without their markers."""
        pieces = self.tokenizer.get_vocab()
        words = [piece[1:] for piece in pieces if piece.startswith(_WORD_MARKERS)] or list(pieces)
        return sorted(word for word in words if word.isalpha())

    def align(self, groups: Sequence[tuple[str, ...]]) -> tuple[list[int], list[Span]]:
        """Return the piece ids, without the special ones, and the range of pieces that each word overlaps."""
        ids: list[int] = []
        ranges = []
        for group in groups:
            group_ids, group_ranges = self._cut(group)
            ranges += [(len(ids) + first, len(ids) + stop) for first, stop in group_ranges]
            ids += group_ids
        return ids, ranges

    def _cut_group(self, words: tuple[str, ...]) -> tuple[list[int], list[Span]]:
        # Byte-level BPE marks the start of a word by the space before it; the others ignore that space.
        encoding = self.tokenizer.encode(" " + "".join(words), add_special_tokens=False)
        offsets, ranges, start = encoding.offsets, [], 1
        for word in words:
            end = start + len(word)
            own = [index for index, (left, right) in enumerate(offsets) if left < end and right > max(start, 1)]
            ranges.append((own[0], own[-1] + 1) if own else (0, 0))
            start = end
        return encoding.ids, ranges
