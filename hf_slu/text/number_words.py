"""Numbers that are spelled out, in English, Spanish, Portuguese, French, Chinese and Japanese."""

from collections.abc import Collection
from typing import NamedTuple

_GAP = r"[\s-]+"


class _Language(NamedTuple):
    """Each field lists words with spaces between them. An underscore is a gap within one entry."""

    units: str  # from zero on, and then their other forms
    teens: str
    tens: str
    scales: str
    after_tens: str  # the word between tens and units, as in "setenta y ocho"
    after_scale: str  # as in "one hundred and five"
    point: str
    minus: str


_ENGLISH = _Language(
    "zero one two three four five six seven eight nine first third fourth fifth sixth seventh eighth ninth",
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "dozen hundred thousand million billion",
    "",
    "and",
    "point",
    "minus negative",
)
_SPANISH = _Language(
    "cero uno dos tres cuatro cinco seis siete ocho nueve un una",
    "diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veintiuno veintidós veintitrés "
    "veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
    "cien ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos "
    "mil millón millones",
    "y",
    "",
    "coma punto",
    "",  # "menos" also tells the time, and "al menos" is "at least"
)
_PORTUGUESE = _Language(
    "zero um dois três quatro cinco seis sete oito nove uma duas",
    "dez onze doze treze catorze quinze dezesseis dezessete dezoito dezenove",
    "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
    "cem cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos "
    "mil milhão milhões",
    "e",
    "e",
    "vírgula",
    "",
)
_FRENCH = _Language(
    "zéro un deux trois quatre cinq six sept huit neuf une",
    "dix onze douze treize quatorze quinze seize dix_sept dix_huit dix_neuf",
    "quatre_vingts quatre_vingt vingt trente quarante cinquante soixante",
    "cent cents mille million millions",
    "et",
    "",
    "virgule",
    "",
)
_LANGUAGES = (_ENGLISH, _SPANISH, _PORTUGUESE, _FRENCH)


def _any(words: str) -> str:
    return (
        rf"(?:(?:{'|'.join(sorted(words.split(), key=len, reverse=True)).replace('_', _GAP)})\b)" if words else "(?!)"
    )


def _number(language: _Language) -> str:
    units, teens, tens, scales, after_tens, after_scale, point, minus = map(_any, language)
    ones = rf"(?:{teens}|{units})" if language is _FRENCH else units  # "soixante-douze"
    small = rf"(?>{tens}(?:{_GAP}(?:{after_tens}{_GAP})?{ones})?|{teens}|{units})"
    first = rf"(?:{small}|\d+(?:\.\d+)?)" if language is _ENGLISH else rf"(?!six\s+cents?\b){small}"
    # A scale that comes again opens another number, as in "between one hundred and two hundred".
    scaled = rf"(?P<scale>{scales})(?:{_GAP}(?:{after_scale}{_GAP})?{small}(?!{_GAP}(?P=scale)\b))?"
    whole = rf"(?:{first}|{scaled.replace('scale', 'opening')})(?:{_GAP}{scaled})*"
    return rf"\b(?:{minus}\s+)?{whole}(?:\s+{point}(?:\s+(?:{small}|\d+))+|\s+and\s+a\s+half\b)?"


_HAN_DIGIT, _HAN_SCALE = "[一二两兩三四五六七八九]", "[十百千万萬亿億]"
SPELLED_NUMBERS = [
    *map(_number, _LANGUAGES),
    rf"\bthe\s+\K{_any(_ENGLISH.tens)}{_GAP}second\b",  # without "the", a second is a unit of time
]
HAN_NUMBER = rf"(?:{_HAN_DIGIT}?{_HAN_SCALE}+零?)+{_HAN_DIGIT}?"
# Numbers in a row, which are mostly one value: "seven thirty", "nineteen eighty", "five five oh one".
SPOKEN_SEQUENCE = (
    rf"\b(?:{_any(_ENGLISH.units)}|{_any(_ENGLISH.teens)}|twenty){_GAP}(?:{_any(_ENGLISH.teens)}|{_any(_ENGLISH.tens)})"
    rf"|\b{_any(_ENGLISH.units)}(?:{_GAP}(?:{_any(_ENGLISH.units)}|oh\b)){{2,}}"
)
NUMBER_WORDS = frozenset(" ".join(words for language in _LANGUAGES for words in language).replace("_", " ").split()) | {
    "a",
    "half",
    "oh",
    "second",
}


def number_spellings(words: Collection[str], is_english: bool) -> dict[int, str]:
    """Return how numbers below 100 are spelled in the language that has most of its number words among `words`."""

    def shared(language: _Language) -> int:
        return sum(word in words for word in f"{language.units} {language.teens} {language.tens}".split())

    language = _ENGLISH if is_english else max(_LANGUAGES, key=shared)
    if not is_english and shared(language) < 3:
        return {}
    spellings = dict(
        enumerate(word.replace("_", "-") for word in language.units.split()[:10] + language.teens.split()[:10])
    )
    if language is _ENGLISH:
        for tens, word in enumerate(language.tens.split(), 2):
            spellings |= {10 * tens + unit: f"{word} {spellings[unit]}" if unit else word for unit in range(10)}
    return spellings
