"""A writer for a model that was trained here, whose vocabulary is a list of characters or of words."""

import difflib

from torch import nn

from gptkata.grader.modes.training.parts import Parts
from gptkata.grader.modes.training.presets import Level, Plan
from gptkata.grader.modes.training.sampling import Writer
from gptkata.grader.modes.training.texts import normalised, symbols_in
from gptkata.grader.results import UsageProblem

USUAL_LENGTH: dict[Level, int] = {"character": 300, "word": 40}
_MOST_LISTED = 100


def _refusal(unknown: list[str], symbols: list[str], level: Level) -> UsageProblem:
    named = ", ".join(repr(symbol[:40]) for symbol in unknown[:8]) + " and more" * (len(unknown) > 8)
    message = f"The model's vocabulary has no {level} {named}."
    if level == "word":
        message += "".join(f" Did you mean {word!r}?" for word in difflib.get_close_matches(unknown[0], symbols, n=1))
    if len(symbols) <= _MOST_LISTED:
        message += f"\nIt knows {(' ' if level == 'word' else '').join(symbols)!r}"
    return UsageProblem(message)


def writer_for(model: nn.Module, plan: Plan, symbols: list[str], parts: Parts) -> Writer:
    with parts.running("while the tokenizer was built"):
        tokenizer = parts.tokenizer(symbols, plan.level)
    known = set(symbols)

    def encode(prompt: str) -> list[int]:
        prompt = normalised(prompt)
        typed = symbols_in(prompt, plan.level)
        if unknown := [symbol for symbol in dict.fromkeys(typed) if symbol not in known]:
            raise _refusal(unknown, symbols, plan.level)
        return list(tokenizer.encode(prompt)) if typed else []

    return Writer(model, plan.shape.context, encode, tokenizer.decode, plan.opening, parts)
