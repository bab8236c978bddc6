"""Turns the many ways that people write numbers and shapes into plain arithmetic."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from gptkata.grader.modes.interview.oral.arithmetic import NUMBER, Unreadable, evaluate

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SYMBOLS = str.maketrans({"×": " x ", "·": "*", "⋅": "*", "÷": "/", "⁄": "/", "−": "-", "√": " sqrt ", "’": "'"})
_FILLER = re.compile(
    r"\b(?:it'?s|it is|i think|about|around|roughly|approx(?:imately)?\.?|exactly|(?:by )?a factor of|math\.|np\.)"
)
_UNITS = re.compile(
    r"(?:\s*(?<![a-z])(?:param(?:eter)?s?|weights|nats?|scores|tokens?|ids|numbers|values|entries|pairs|windows|signals"
    r"|predictions|positions|channels|steps|passes|times|x|more|as (?:many|much)|saved|per (?:head|sequence)"
    r"|(?:in )?total))+$"
)
_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_POWERS_OF_TEN = {"k": 3, "thousand": 3, "m": 6, "mil": 6, "million": 6, "b": 9, "bn": 9, "g": 9, "billion": 9, "%": -2}
_SCALED = re.compile(rf"(\d+\.?\d*|\.\d+)\s*({'|'.join(_POWERS_OF_TEN)})(?![a-z\d])")
_GROUPED = r"(?<![\d.,])[1-9]\d{{0,2}}(?:{0}\d{{3}})+(?!\d)"
_OTHER_NAMES = {
    "B": "batch batch_size bs",
    "T": "time seq seq_len length context block_size",
    "d": "c e width d_model dim n_embd",
    "h": "heads nh n_head n_heads num_heads",
    "hs": "head_size head_dim d_head d_k dk d_h dh hd",
    "V": "vocab vocab_size vocabulary",
}


def tidy(text: str) -> str:
    """Lower case, with plain symbols and single spaces."""
    text = _SUPERSCRIPTS.sub(lambda match: f"^{match[0]}", text)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SYMBOLS).lower().split()).rstrip(".!? ")


def _without_groups(text: str, separator: str) -> str:
    return re.sub(_GROUPED.format(separator), lambda match: re.sub(r"\D", "", match[0]), text)


def _scaled(match: re.Match[str]) -> str:
    return f"{match[1]}e{_POWERS_OF_TEN[match[2]]}"


def number_readings(text: str) -> list[str]:
    """What tidy `text` may mean. `4,543` has two readings, a thousand times apart, as the comma varies by country."""
    text = _UNITS.sub("", _FILLER.sub("", text).strip()).removesuffix("fold").strip(" ").removesuffix("-")
    text = re.sub(r"\s*per ?cent", "%", text)
    text = re.sub(rf"\b({'|'.join(_SMALL_NUMBERS)})\b", lambda match: str(_SMALL_NUMBERS.index(match[0])), text)
    text = re.sub(r"(?<![a-z])(?:x|times)(?![a-z])", "*", text).removeprefix("*").strip()
    text = _without_groups(text, "[ _']")
    text = re.sub(r"^([\d.,]+) ?\* ?10 ?(?:\^|\*\*) ?(-?\d+)$", r"\1e\2", text)
    readings = [_without_groups(text, ","), re.sub(r"(?<=\d),(?=\d)", ".", _without_groups(text, r"\."))]
    if binary := re.fullmatch(r"(\d+) ?([km])", text):  # 4K is how people say 4,096
        readings.append(f"{binary[1]}*1024^{_POWERS_OF_TEN[binary[2]] // 3}")
    if remarked := re.fullmatch(r"([\d.,]+ ?[a-z%]*) \(.*\)", text):  # `4.54 (ln 94)` need not be a product
        readings += number_readings(remarked[1])
    return [_SCALED.sub(_scaled, reading) for reading in dict.fromkeys(readings)]


def is_lone_number(reading: str) -> bool:
    return re.fullmatch(rf"[-+]?{NUMBER}", reading) is not None


def shape_readings(text: str, sizes: Mapping[str, float]) -> list[list[float]]:
    """The axes that tidy `text` may mean, given by number or by name."""
    names = {other: sizes[name] for name, others in _OTHER_NAMES.items() if name in sizes for other in others.split()}
    names |= {name: sizes[name] for name in _OTHER_NAMES if name in sizes}  # not L, which some write for a length
    if "B" in sizes and "T" in sizes:
        names["bt"] = sizes["B"] * sizes["T"]
    text = re.sub(r"^(?:shape\b|torch\.size)[ :]*", "", text)
    text = re.sub(r"\b(head|batch|vocab|block) (size|dim)\b", r"\1_\2", text)
    inner = text
    while match := re.fullmatch(r"\[(.*)\]|\(((?:[^()]|\([^()]*\))*)\)", inner):
        inner = (match[1] or match[2] or "").strip()
    inner = re.sub(r" ?([*/^+-]+) ?", r"\1", inner)
    times = r"(?<!conte)x|\bby\b"
    if "," in inner:
        # Between commas, `B x T` is a product, and `50,257` may be one axis or two.
        inner = re.sub(times, "*", inner).removesuffix(",")
        splits = [inner.split(","), _without_groups(inner, ",").split(",")]
        splits += [_without_groups(inner, ",").split("*")] * ("," not in _without_groups(inner, ","))
    else:
        splits = [re.sub(times, " ", inner).split()] + [inner.split("*")] * (inner == text)
    readings = []
    for axes in filter(None, splits):
        with suppress(Unreadable):
            readings.append([evaluate(axis, names) for axis in axes])
    return readings
