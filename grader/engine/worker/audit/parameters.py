"""Which parameters learn, which are shared, and what part of the model each belongs to."""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

from gptkata.grader.engine.worker.layers import graph_in_order
from gptkata.grader.engine.worker.probes import backpropagate

from .building import Built
from .subject import Subject, is_mask, tensors_in
from .tracing import Trace

_HOUSEKEEPING = re.compile(r"(?i)init|optim|param|reset|load|pretrained|tie|crop|repr")


def _owner(model: nn.Module, path: str) -> tuple[nn.Module, str]:
    parent, _, attribute = path.rpartition(".")
    return model.get_submodule(parent), attribute


def _ancestors(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def _has_another_use(built: Built, path: str) -> bool:
    """Whether the code reads this attribute somewhere, as it does for an optional layer or a second head."""
    outline = built.program.outline
    owner, attribute = _owner(built.subject.model, path)
    if attribute.isdigit():
        return False
    own = [outline.classes[each.__name__] for each in type(owner).__mro__ if each.__name__ in outline.classes]
    if not own and not isinstance(owner, nn.ModuleDict):
        return True  # a part of one of torch's own layers
    own_nodes = {node for definition in own for node in ast.walk(definition)}
    for function in outline.every(ast.FunctionDef):
        for node in ast.walk(function):
            if function.name == "__init__" and isinstance(node, ast.Call):  # a template for a stack of copies
                reads = [*node.args, *(keyword.value for keyword in node.keywords)]
            else:
                reads = [] if _HOUSEKEEPING.search(function.name) or not isinstance(node, ast.expr) else [node]
            for read in reads:
                if isinstance(read, ast.Constant) and read.value == attribute:
                    return True
                if isinstance(read, ast.Attribute) and read.attr == attribute and isinstance(read.ctx, ast.Load):
                    if read in own_nodes or getattr(read.value, "id", "") != "self":
                        return True
    return False


def applies_head_elsewhere(built: Built) -> bool:
    """For a model that returns its stream: whether other code, such as its loss, turns that into logits."""
    heads = [
        name
        for name, module in built.subject.model.named_modules()
        if isinstance(module, nn.Linear) and module.out_features == built.subject.table_rows
    ]
    by_the_table = re.search(r"\.weight\.(T|t\(|transpose)|linear\(.*\.weight", built.program.outline.text)
    return bool(by_the_table) or any(_has_another_use(built, name) for name in heads)


def _leaves(outputs: list[torch.Tensor]) -> set[torch.Tensor]:
    return {leaf.variable for output in outputs for leaf in graph_in_order(output)[0]}


def _side_outputs(built: Built, ids: torch.Tensor) -> list[torch.Tensor]:
    """All else that could go into a loss: what is returned with targets, and what modules keep, as routers do."""
    subject = built.subject
    try:
        returned = subject.call(ids, ids.roll(-1, 1))
    except Exception:
        returned = subject.call(ids)
    kept = [
        value
        for module in subject.model.modules()
        for name, value in vars(module).items()
        if re.search(r"(?i)loss|aux|rout|gat|balanc", name)
    ]
    return list(tensors_in((returned, kept)))


def _idle_third(weight: torch.Tensor) -> list[torch.Tensor]:
    """Of a fused query, key and value projection."""
    if weight.grad is None or weight.ndim != 2 or weight.size(0) != 3 * weight.size(1):
        return []
    idle = [part for part, slope in zip(weight.detach().chunk(3), weight.grad.chunk(3), strict=True) if not slope.any()]
    return idle if len(idle) == 1 else []


def gradients(built: Built, ids: torch.Tensor) -> dict[str, Any]:
    subject, model = built.subject, built.subject.model

    def same_pass(ids: torch.Tensor) -> torch.Tensor:
        torch.manual_seed(0)
        return subject.logits(ids)

    with torch.no_grad(), Trace(subject, built.program.outline, ids) as trace:
        same_pass(trace.ids)
    ran = {call.name for call in trace.calls}
    model.zero_grad()
    subject.set_mode(training=False)
    in_eval = _leaves([subject.logits(ids)])  # training may skip layers at random
    subject.set_mode(training=True)
    logits = same_pass(ids)
    if not logits.requires_grad:
        return {"tracked": False}
    reached = _leaves([logits])
    backpropagate(logits)
    again = _leaves([same_pass(ids)])
    on_the_side = _leaves(_side_outputs(built, ids))

    named = dict(model.named_parameters())
    trainable = {name: weight for name, weight in named.items() if weight.requires_grad and not is_mask(weight)}
    learning = reached | in_eval
    unreached = [name for name, weight in trainable.items() if weight not in learning]
    idle = {name for name in unreached if named[name] not in on_the_side}
    alive = {part for name in trainable if name not in idle for part in _ancestors(name)}

    def group_of(name: str) -> str:
        """The largest part that is idle as a whole. A module may do its work without a parameter of its own."""
        part = next(part for part in _ancestors(name) if part not in alive)
        return name if part in ran and part == name.rpartition(".")[0] and not _has_another_use(built, name) else part

    groups = dict.fromkeys(group_of(name) for name in trainable if name in idle)

    def matters(weights: list[torch.Tensor]) -> bool:
        with torch.no_grad():
            kept = [weight.clone() for weight in weights]
            before = same_pass(ids)
            for weight in weights:
                weight.add_(torch.randn_like(weight))
            after = same_pass(ids)
            for weight, value in zip(weights, kept, strict=True):
                weight.copy_(value)
        return not torch.allclose(before, after, atol=1e-5, equal_nan=True)

    strays = [leaf for leaf in reached if isinstance(leaf, nn.Parameter) and leaf not in set(named.values())]
    places = built.births
    return {
        "tracked": True,
        "idle": [
            {
                "name": path,
                "place": places.attributes.get(_owner(model, path)),
                "ran": any(path in _ancestors(name) for name in ran),
                "matters": matters([named[name] for name in idle if path in _ancestors(name)]),
                "beside attention": any(each["module"] == path.rpartition(".")[0] for each in trace.attentions),
                "has another use": _has_another_use(built, path),
                "is routing": bool(
                    re.search(
                        r"(?i)expert|moe|router",
                        path + type(_owner(model, path.rpartition(".")[0] or path)[0]).__name__,
                    )
                ),
            }
            for path in list(groups)[:24]
        ],
        "idle thirds": [
            (name, places.parameters.get(weight), matters(third))
            for name, weight in trainable.items()
            if trace.attentions and (third := _idle_third(weight))
        ],
        "side only": [name for name in unreached if name not in idle],
        "frozen": [name for name, weight in named.items() if not weight.requires_grad and not is_mask(weight)],
        "unregistered": sorted({places.parameters.get(leaf) or ("", 0) for leaf in strays if leaf in again}),
        "rebuilt": _built_in_forward(built, ids) if any(leaf not in again for leaf in strays) else [],
    }


def _built_in_forward(built: Built, ids: torch.Tensor) -> list[Any]:
    known = len(built.births.parameters)
    with built.births.watching():
        built.subject.logits(ids)
    return list(built.births.parameters.values())[known:][:1] or [None]


@torch.no_grad()
def _first_use_matters(subject: Subject, module: nn.Module, ids: torch.Tensor) -> bool:
    """It does not for a head that also reads the earlier layers, for a side loss or to show what they predict."""

    def disturb(module: nn.Module, args: Any, output: Any) -> None:
        hook.remove()
        for tensor in itertools.islice(tensors_in(output), 1):
            tensor.add_(tensor.roll(1, -1))

    with torch.random.fork_rng([]):
        before = subject.logits(ids)
    with torch.random.fork_rng([]), module.register_forward_hook(disturb) as hook:
        return not torch.equal(before, subject.logits(ids))


def sharing(built: Built, trace: Trace) -> Iterator[dict[str, Any]]:
    """Modules with weights that stand in several places, or that run at several depths."""
    model, outline = built.subject.model, built.program.outline

    def found(module: nn.Module, path: str, place: Any, times: int, attends: bool) -> dict[str, Any]:
        owners = [model.get_submodule(part) for part in ["", *_ancestors(path)[:-1]]]
        source = "".join(outline.source_of(type(owner).__name__) for owner in owners)
        return {
            "name": path,
            "class": type(module).__name__,
            "place": place,
            "times": times,
            "attends": attends,
            "source": source,
        }

    calls: dict[nn.Module, list[Any]] = {}
    for call in trace.calls:
        if (
            call.module in trace.names
            and call.inputs
            and any(weight.requires_grad and weight.numel() > 1 for weight in call.module.parameters())
        ):
            calls.setdefault(call.module, []).append(call)
    reported: list[str] = []
    for module, path in trace.names.items():
        uses = calls.get(module, [])
        if len(uses) < 2 or not path or set(reported) & set(_ancestors(path)):
            continue
        attends = uses[0].attentions_after > uses[0].attentions_before
        siblings = list(_owner(model, path)[0]._modules.values())
        if len({use.depth for use in uses}) < 2 and not (attends and siblings.count(module) > 1):
            continue  # called for each head or position in turn, or by two sublayers side by side
        reported.append(path)
        if not attends and not _first_use_matters(built.subject, module, trace.ids):
            continue
        same_input = all(map(torch.equal, uses[0].inputs[:1], uses[1].inputs[:1], strict=False))
        in_list = path.rpartition(".")[2].isdigit()
        place = built.births.attributes.get(_owner(model, path)) if in_list else uses[1].place
        yield found(module, path, place, len(uses), attends) | {"same input": same_input}


def token_table_of(built: Built, trace: Trace) -> torch.Tensor | None:
    tables = [each.weight for each in built.subject.model.modules() if isinstance(each, nn.Embedding)]
    return next(iter([table for table, _ in trace.lookups] + tables), None)


def parts(built: Built, trace: Trace) -> dict[str, Any]:
    model, subject = built.subject.model, built.subject
    token_table = token_table_of(built, trace)
    width = token_table.size(-1) if token_table is not None else 0
    attention_modules = {each["module"] for each in trace.attentions}
    # A single head's parent holds the output projection.
    attention_modules |= {
        re.sub(r"\.\w+\.\d+$", "", name) for name in attention_modules if re.search(r"(?i)(head|att)\w*\.\d+$", name)
    }
    vocab_sized = range(subject.table_rows - 4, subject.table_rows + 129)
    last_linear = next((each.module for each in reversed(trace.operations) if each.name == "linear"), None)

    def part_of(name: str, weight: nn.Parameter) -> str:
        module, path = _owner(model, name)[0], name.rpartition(".")[0]
        owners = [type(model.get_submodule(each)).__name__ for each in _ancestors(name)[:-1]]
        if weight is token_table:
            return "token table"
        if is_mask(weight):
            return "masks"
        if "Norm" in type(module).__name__:
            return "norms"
        if re.search(r"(?i)pos|wpe|\bpe\b", name) or isinstance(module, nn.Embedding):
            return "position table" if weight.squeeze().ndim == 2 and not isinstance(module, nn.Linear) else "other"
        if path == last_linear and isinstance(module, nn.Linear) and module.out_features in vocab_sized:
            return "head"
        if re.search(r"(?i)mlp|\bff|feed|expert|moe|fc|linear[12]", " ".join([name, *owners])) and not re.search(
            r"(?i)att", owners[-1] if owners else ""
        ):
            in_attention = re.search(r"(?i)att(n|ention)[^.]*\.\w+\.\w+$", name)
            return "attention" if in_attention else "feed-forward"
        is_wide = (
            isinstance(module, nn.Linear) and max(module.weight.shape) == 4 * min(module.weight.shape) == 4 * width
        )
        if is_wide and not re.search(r"(?i)att|head", " ".join([name, *owners])):  # in a block that attends by itself
            return "feed-forward"
        if attention_modules.intersection(_ancestors(name)) or re.search(
            r"(?i)att(n|ention)", " ".join([name, *owners[-2:]])
        ):
            return "attention"
        return "feed-forward" if re.search(r"\.\d+\.", name) else "other"

    counts = Counter[str]()
    for name, weight in model.named_parameters():
        counts[part_of(name, weight)] += weight.numel()
    return {"counts": dict(counts), "width": width}
