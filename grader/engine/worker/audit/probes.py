"""What the judge can ask for. `load` comes first, and the rest use the model that it built."""

import ast
import contextlib
import inspect
import re
import time
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional as F

from gptkata.grader.engine.worker.answer import Answer

from . import generating, origins, parameters, structure, surroundings
from .building import Builder, Built, NotBuilt, TooBig
from .outline import Outline
from .rewriting import last_name
from .sizes import role_of
from .steering import Steering
from .subject import tensors_in
from .tracing import Trace

_MOST_CANDIDATES = 4
_built: Built


def _describe(error: BaseException) -> dict[str, Any]:
    return Answer({}, Path.cwd(), Path.cwd()).describe(error)


def _choose(builder: Builder, names: list[str]) -> tuple[Built, list[tuple[str, NotBuilt]]]:
    """A lesser candidate stands in for one that fails only if it is a whole GPT itself."""
    failures: list[tuple[str, NotBuilt]] = []
    for name in names[:_MOST_CANDIDATES]:
        if failures and not builder.outline.has_attention(name) and builder.outline.has_attention(names[0]):
            continue
        try:
            built = builder.build(name)
        except NotBuilt as failure:
            if isinstance(failure.cause, TooBig) and not failures:
                raise
            failures.append((name, failure))
            continue
        with torch.no_grad():
            scores = built.subject.logits(built.subject.sample_ids(*built.subject.shape)).size(-1)
        if not failures or abs(scores - built.subject.table_rows) <= 4:
            return built, failures
    raise failures[0][1]


def load(
    files: dict[str, str], main: str, imports: dict[str, dict[str, str]], name: str, expression: str, seed: int
) -> dict[str, Any]:
    global _built
    surroundings.prepare()
    builder = Builder(Outline(files, main), imports, seed)
    outline, candidates = builder.outline, builder.candidates
    found: dict[str, Any] = {"candidates": candidates, "modules": list(filter(outline.is_module, outline.classes))}
    if not expression and (name not in outline.classes if name else not candidates):
        return found
    try:
        _built, passed_over = (
            (builder.build_from(expression), []) if expression else _choose(builder, [name] if name else candidates)
        )
    except NotBuilt as failure:
        tried = name or next(iter(candidates), "GPT")
        facts = {"call": failure.call, "during": failure.during, "missed": failure.missed, "class": tried}
        facts["parts"] = outline.parts_of(tried)
        facts["example"] = outline.example_call(tried)
        return found | {"failure": _describe(failure.cause) | facts}
    subject, sizing = _built.subject, _built.program.sizing
    chosen = type(subject.model).__name__
    related = {each for each in candidates if chosen in outline.parts_of(each)} | set(outline.parts_of(chosen))
    inner = {part for each in candidates for part in outline.parts_of(each)[1:]}
    used = set(re.findall(r"\w+", "".join(map(outline.source_of, outline.parts_of(chosen))) + _built.call))
    in_force = {key: change for key, change in sizing.changes.items() if sizing.stated.get(role_of(key)) == change[1]}
    return found | {
        "class": chosen,
        "call": _built.call,
        "others": [each for each in candidates if each not in related | inner],
        "passed over": [(each, _describe(failure.cause)) for each, failure in passed_over if each not in related],
        "own call failed": _built.own_call_failed and _describe(_built.own_call_failed),
        "changes": {key: change for key, change in in_force.items() if key in used} or in_force,
        "guesses": {key: value for key, value in sizing.guesses.items() if key in used and "dtype" not in key},
        "blind guesses": sorted(sizing.blind),
        "left off": sorted(sizing.left_off),
        "never initialised": _never_initialised(_built),
        "width is sure": not {role_of(key) for key in sizing.guesses} & {"width", "heads", "head size"}
        and (sizing.narrowing == 1 or "heads" in sizing.original),
        "source": "\n".join(map(outline.source_of, outline.parts_of(chosen))),
        "is trained here": bool(re.search(r"cross_entropy|CrossEntropyLoss", outline.text)),
        "takes the log": bool(re.search(r"(?i)nll_?loss|torch\.log\((?!torch.tensor)|\.log\(\)", outline.text)),
        "table spread": max(
            (
                float(table.std())
                for table in subject.as_built.values()
                if table.shape[:1] == (subject.table_rows,) and table.ndim == 2
            ),
            default=0,
        ),
        "shape": subject.shape,
        "id limit": subject.id_limit,
        "table rows": subject.table_rows,
        "own context": max(
            [sizing.stated.get("context", 0)]
            + [old for key, (old, _) in sizing.changes.items() if role_of(key) == "context"]
        ),
        "convention": vars(subject.convention),
        "mask name": subject.mask_name,
        "takes targets": bool(subject.targets_name),
        "initialises elsewhere": _initialises_elsewhere(outline, chosen),
    }


def _initialises_elsewhere(outline: Outline, chosen: str) -> bool:
    """Whether the script sets the weights after it has built the model, which the audit does not run."""
    constructors = [
        node for name in outline.parts_of(chosen) if name in outline.classes for node in outline.classes[name].body
    ]
    inside = {node for method in constructors for node in ast.walk(method)}
    calls = [call for call in outline.every(ast.Call) if call not in inside]
    trains = "backward" in map(last_name, (call.func for call in outline.every(ast.Call)))
    pattern = r"^apply$|^_?init_?(weights|param)|^initiali[sz]e|(normal|uniform)_$" + r"|^load_state_dict$" * (
        not trains
    )
    names = {last_name(call.func) for call in calls}
    foreign = {"initialize"} - {function.name for function in outline.every(ast.FunctionDef)}  # as DeepSpeed's
    return any(re.search(pattern, name) for name in names - foreign)


def _never_initialised(built: Built) -> Any:
    """The line of a matrix that is still as `torch.empty` made it, which here means zeros."""
    outline = built.program.outline
    if re.search(r"def (?!__)\w*(init|reset)|load_|from_pretrained|\.data\.(zero|fill)_", outline.text):
        return None
    places = (built.births.parameters.get(weight) for weight in built.subject.untouched)
    return next((at for at in places if at and "empty(" in outline.lines[at[0]][at[1] - 1]), None)


def _ready(weights: int | None, training: bool = False) -> None:
    global _weights
    if weights != _weights:
        _built.subject.use_weights(weights)
    _weights = weights
    _built.subject.set_mode(training)


_weights: int | None = -1


def _traced(ids: torch.Tensor) -> tuple[Trace, torch.Tensor]:
    torch.manual_seed(0)
    with torch.no_grad(), Trace(_built.subject, _built.program.outline, ids) as trace:
        logits = _built.subject.logits(trace.ids)
    return trace, logits


@torch.no_grad()
def logits(inputs: list[torch.Tensor], weights: int | None, training: bool) -> list[torch.Tensor]:
    """With the same random numbers for each input."""
    _ready(weights, training)
    buffers = {buffer: buffer.clone() for buffer in _built.subject.model.buffers()} if training else {}
    results = []
    for ids in inputs:
        torch.manual_seed(0)
        results.append(_built.subject.logits(ids))
    for buffer, value in buffers.items():  # such as a BatchNorm's running statistics
        buffer.copy_(value)
    return results


@torch.no_grad()
def repeated(ids: torch.Tensor, weights: int) -> dict[str, Any]:
    """In eval mode with dropout left to the model: two runs in a row, and the first again with its random numbers."""
    _ready(weights)
    surroundings.Dropout.allowed = True
    try:
        with Trace(_built.subject, _built.program.outline, ids) as first:
            torch.manual_seed(0)
            results = [_built.subject.logits(first.ids)]
        with Trace(_built.subject, _built.program.outline, ids) as second:
            results.append(_built.subject.logits(second.ids))
        torch.manual_seed(0)
        results.append(_built.subject.logits(ids))
    finally:
        surroundings.Dropout.allowed = False
    pairs = zip(first.operations, second.operations, strict=False)
    parting = next(
        (
            a
            for a, b in pairs
            if a.output.shape != b.output.shape or not torch.allclose(a.output, b.output, equal_nan=True)
        ),
        None,
    )
    return {"logits": results, "place": parting and parting.place, "operation": parting and parting.name}


def origin(ids: torch.Tensor, changed: torch.Tensor, axis: int, weights: int, training: bool) -> dict[str, Any] | None:
    _ready(weights, training)
    return origins.first_spread(_traced(ids)[0], _traced(changed)[0], axis)


def first_attention(inputs: list[torch.Tensor], weights: int) -> list[torch.Tensor | None]:
    _ready(weights)
    return [next((each.get("mixed") for each in _traced(ids)[0].attentions), None) for ids in inputs]


def survey(ids: torch.Tensor, weights: int) -> dict[str, Any]:
    _ready(weights)
    return structure.survey(_built, ids)


def gradients(ids: torch.Tensor, weights: int) -> dict[str, Any]:
    _ready(weights, training=True)
    return parameters.gradients(_built, ids)


@torch.no_grad()
def own_loss(ids: torch.Tensor, targets: torch.Tensor, weights: int) -> dict[str, Any]:
    _ready(weights)
    torch.manual_seed(0)
    with Trace(_built.subject, _built.program.outline, ids) as trace:
        output = _built.subject.call(trace.ids, targets)
    torch.manual_seed(0)
    return {
        "losses": [float(tensor) for tensor in tensors_in(output) if tensor.numel() == 1],
        "logits": _built.subject.logits(ids),
        "place": next((each.place for each in reversed(trace.operations) if re.search("entropy|nll", each.name)), None),
    }


def overfitted(
    ids: torch.Tensor, targets: torch.Tensor, goal: float, steps: int, rate: float, seconds: float
) -> list[float]:
    """Adam, written out because torch.optim takes as long to import as torch."""
    global _weights
    _ready(None, training=True)
    _weights = -1
    subject, deadline = _built.subject, time.process_time() + seconds
    weights: list[torch.Tensor] = [
        weight for weight in subject.model.parameters() if weight.requires_grad and weight.isfinite().all()
    ]
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    losses = []
    for step in range(1, steps + 2):
        scores = subject.logits(ids)
        loss = F.cross_entropy(scores.flatten(0, 1), targets.flatten())
        losses.append(loss.item())
        if not losses[-1] >= goal or step > steps or time.process_time() > deadline:
            break
        slopes = torch.autograd.grad(loss, weights, materialize_grads=True)
        with torch.no_grad():
            torch._foreach_lerp_(means, slopes, 0.2)
            torch._foreach_lerp_(squares, torch._foreach_mul(slopes, slopes), 0.05)
            spreads = torch._foreach_sqrt(squares)
            torch._foreach_add_(spreads, 1e-9)
            torch._foreach_addcdiv_(weights, means, spreads, -rate * (1 - 0.95**step) ** 0.5 / (1 - 0.8**step))
    return losses


@torch.no_grad()
def generated(weights: int, far: int, scores: int) -> dict[str, Any] | None:
    """A short prompt, one that grows past the context, and the first step on a prompt of `far` tokens."""
    _ready(weights)
    if not (found := generating.find_generator(_built)):
        return None
    name, function = found
    limit = generating.context_limit(_built)
    context = limit or min(_built.program.sizing.stated.get("context", 32), 256)
    as_text = not generating.generate(_built, function, 2, False, context, stop_at_first=True)[0]
    runs: dict[str, Any] = {"understood": generating.is_fully_understood(_built, function)}
    for label, length in (("within", 2), ("past", context), ("far", far)):
        shown, error = generating.generate(_built, function, length, as_text, context, stop_at_first=label == "far")
        runs[label] = {"shown": shown, "error": error and _describe(error)}
    steering = Steering(_built.subject, scores)
    shown, error = generating.generate(_built, function, 2, as_text, context, steering=steering)
    runs["steered"] = {"steps": [], "chances": steering.chances[:1] * bool(steering.steps), "error": None}
    with contextlib.suppress(Exception):  # a model that takes only full windows
        runs["steered"] |= {"steps": steering.followed(shown), "error": error and _describe(error)}
    code = getattr(inspect.unwrap(function), "__code__", None)
    place = code and (code.co_filename.removeprefix(_built.program.outline.folder), code.co_firstlineno)
    return runs | {"name": name, "limit": limit, "context": context, "place": place}
