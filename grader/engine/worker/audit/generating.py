"""Finds the file's own sampling loop, and runs it within the context and past it."""

import contextlib
import inspect
import itertools
import re
import string
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .arguments import parameters_of
from .building import GENERATOR_NAME, Built
from .rewriting import VOCABULARY_NAME
from .sizes import role_of
from .stand_ins import Tokenizer
from .steering import Steering
from .subject import tensors_in

NEW_TOKENS = 3
_PROMPT = re.compile(
    r"(?i)^(idx|x|xb|ids?|inputs?|tokens?|context|prompt|seq|start|prefix|seed_|text|index|ind)|_(ids|tokens|idx)$"
)
_TOTAL = re.compile(r"(?i)^(max_?)?(seq_?|total_?)?len(gth)?$")
_COUNT = re.compile(
    r"(?i)new|steps|^n$|^(n|num|max)_?(max_|out\w*)?(tok|gen|char|sample|iter|word|pred)|gen_?len|to_gen|^count$|^tokens_"
    r"|how_many"
)
_LONGEST_CONTEXT = 300


class _SeenEnough(BaseException):
    pass


def find_generator(built: Built) -> tuple[str, Callable[..., Any]] | None:
    model = built.subject.model
    namespace = built.program.namespace(built.program.outline.main)
    found = [(name, getattr(model, name)) for name in sorted(dir(type(model)), key=len) if GENERATOR_NAME.search(name)]
    found += [
        (name, value) for name, value in namespace.items() if GENERATOR_NAME.search(name) and inspect.isfunction(value)
    ]
    for name, function in found:
        if callable(function) and any(_PROMPT.search(each.name) for each in parameters_of(function)):
            namespace.setdefault("model", model)
            return name, function
    return None


def context_limit(built: Built) -> int | None:
    """The longest input that the model takes, if there is one within reach."""
    subject = built.subject

    def takes(length: int) -> bool:
        try:
            subject.call(subject.sample_ids(1, length))
        except Exception:
            return False
        return True

    low, stated = subject.shape[1], built.program.sizing.stated.get("context", 0)
    high = min(2 * stated + 3 if stated else _LONGEST_CONTEXT, _LONGEST_CONTEXT)
    if low <= stated < high and not takes(stated + 1) and takes(stated):
        return stated
    if takes(high):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if takes(middle) else (low, middle)
    return low


def _arguments(built: Built, function: Callable[..., Any], prompt: torch.Tensor | str, context: int) -> dict[str, Any]:
    given: dict[str, Any] = {}
    parameters, has_prompt = parameters_of(function), False
    is_count = [each.name for each in parameters if _COUNT.search(each.name) and "sample" not in each.name]
    for each in parameters:
        name, required = each.name, each.default is each.empty
        if re.fullmatch(r"(?i)\w*(model|gpt|net)|m", name):
            given[name] = built.subject.model
        elif VOCABULARY_NAME.search(name) and not _COUNT.search(name) or name in ("enc", "tok"):
            given[name] = Tokenizer(built.subject.id_limit)
        elif name in is_count[:1]:
            given[name] = NEW_TOKENS
        elif _TOTAL.search(name) and not is_count:
            given[name] = (len(prompt) if isinstance(prompt, str) else prompt.size(1)) + NEW_TOKENS
        elif role_of(name) == "context" and (name != "context" or has_prompt):
            given[name] = context
        elif _PROMPT.search(name) and not has_prompt:
            given[name], has_prompt = prompt, True
        elif re.fullmatch(r"top_?k|k", name) and each.default is not None:
            given[name] = min(5, built.subject.id_limit)
        elif required or "device" in name:
            given[name] = "cpu" if "device" in name else 1.0 if re.search("temp|top_?p", name) else None
    return given


def is_fully_understood(built: Built, function: Callable[..., Any]) -> bool:
    """Whether every argument that it needs has a name that says what to give."""
    return None not in _arguments(built, function, "", 1).values()


@contextlib.contextmanager
def _watching(
    built: Built, shown: list[torch.Tensor], stop_at_first: bool, steering: Steering | None
) -> Iterator[None]:
    model = built.subject.model
    forward = model.forward

    def watched(*args: Any, **kwargs: Any) -> Any:
        shown.append(next(tensors_in((args, kwargs))).clone())
        if stop_at_first or len(shown) > 4 * NEW_TOKENS:
            raise _SeenEnough
        output = forward(*args, **kwargs)
        if steering and len(steering.steps) == len(shown) - 1:
            steering.steer(output, shown[-1].numel())
        return output

    vars(model)["forward"] = watched
    try:
        with steering or contextlib.nullcontext():
            yield
    finally:
        del vars(model)["forward"]
        built.subject.set_mode(training=False)


def generate(
    built: Built,
    function: Callable[..., Any],
    length: int,
    as_text: bool,
    context: int,
    stop_at_first: bool = False,
    steering: Steering | None = None,
) -> tuple[list[torch.Tensor], Exception | None]:
    """What the model was shown at each step, for a prompt of this length, and the error if there was one."""
    shown: list[torch.Tensor] = []
    text = "".join(itertools.islice(itertools.cycle(string.ascii_lowercase), length))
    arguments = _arguments(built, function, text if as_text else built.subject.sample_ids(1, length), context)
    built.subject.forget()
    try:
        with _watching(built, shown, stop_at_first, steering):
            if inspect.isgenerator(result := function(**arguments)):
                list(result)
    except _SeenEnough:
        pass
    except Exception as error:
        return shown, error
    return shown, None
