"""Works out a sum such as `4d + ln(94)`. The text is parsed here and never reaches Python's own evaluator."""

import math
import re
from collections.abc import Callable, Mapping

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"{NUMBER}|log2|log10|[a-z_]+|\*\*|//|\S")
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "ln": math.log,
    "log": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "exp": math.exp,
    "sqrt": math.sqrt,
}


class Unreadable(ValueError):
    """The text is not arithmetic, or has no finite value."""


class _Parser:
    def __init__(self, text: str, names: Mapping[str, float]) -> None:
        self.pending = _TOKEN.findall(text.lower())[::-1]
        self.names = {"e": math.e} | {name.lower(): value for name, value in names.items()}

    def _take(self, *wanted: str) -> str:
        return self.pending.pop() if self.pending and self.pending[-1] in wanted else ""

    def sum(self) -> float:
        value = self._product()
        while sign := self._take("+", "-"):
            value += self._product() * (1 if sign == "+" else -1)
        return value

    def _product(self) -> float:
        value = self._signed()
        while True:
            if self._take("/"):
                value /= self._signed()
            elif self._take("//"):
                value //= self._signed()
            elif self._take("*") or (self.pending and self.pending[-1] in ("(", *self.names, *_FUNCTIONS)):
                value *= self._signed()
            else:
                return value

    def _signed(self) -> float:
        if sign := self._take("+", "-"):
            return self._signed() * (1 if sign == "+" else -1)
        value = self._atom()
        return math.pow(value, self._signed()) if self._take("^", "**") else value

    def _atom(self) -> float:
        if self._take("("):
            value = self.sum()
            if not self._take(")"):
                raise Unreadable("a bracket is left open")
            return value
        if function := self._take(*_FUNCTIONS):
            return _FUNCTIONS[function](self._atom())
        if name := self._take(*self.names):
            return float(self.names[name])
        if self.pending and re.fullmatch(NUMBER, self.pending[-1]):
            return float(self.pending.pop())
        raise Unreadable("a number is missing")


def evaluate(text: str, names: Mapping[str, float] | None = None) -> float:
    """Names are matched whatever their case."""
    parser = _Parser(text, names or {})
    try:
        value = parser.sum()
    except (ArithmeticError, ValueError, RecursionError) as error:
        raise Unreadable(f"{text!r}: {error}") from None
    if parser.pending or not math.isfinite(value):
        raise Unreadable(f"{text!r} is not one finite number")
    return value
