"""Follows the tokens through one forward pass, operation by operation.

Each tensor that depends on the ids carries a `Flow`: what it is to an attention layer, by which constants it has been
multiplied since it was projected, and the most direct way by which the tokens reach it.
"""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from .outline import Outline, Place
from .subject import Subject, tensors_in

OTHER, PROJECTED, SCORES, WEIGHTS = range(4)
_PRODUCTS = {"linear", "addmm", "matmul", "rmatmul", "mm", "bmm", "baddbmm", "einsum", "tensordot", "conv1d"}
_KEEP_SCALE = set(
    """view reshape transpose permute contiguous split chunk unbind getitem setitem get t swapaxes swapdims movedim
    squeeze unsqueeze flatten unflatten expand repeat repeat_interleave tile cat concat concatenate stack narrow select
    to type type_as view_as expand_as reshape_as float double cpu clone detach copy index_copy index_select tensor_split
    masked_fill where tril triu neg view_as_complex view_as_real complex add radd iadd sub isub max amax roll flip
    dropout pad""".split()
)
ACTIVATION = re.compile(r"elu|silu|mish|glu|swish|sigmoid|tanh|erf|softplus|ndtr")
_SUMS = ("add", "iadd", "radd")
_FIRST_ARGUMENT_ONLY = {"to", "type_as", "view_as", "expand_as", "reshape_as"}
_POWERS = dict.fromkeys(("mul", "rmul", "imul", "multiply"), 1)
_POWERS |= dict.fromkeys(("div", "idiv", "truediv", "itruediv", "divide", "true_divide"), -1)


class Crossing(NamedTuple):
    kind: str  # linear, attention or norm
    module: str
    place: Place | None
    attentions_before: int


@dataclass(frozen=True)
class Flow:
    kind: int = OTHER
    factor: float = 1.0
    sure: bool = True  # whether the factor tells the whole scale; a norm on the queries or keys makes it not
    scaled_at: Place | None = None
    path: tuple[Crossing, ...] = ()
    attention: dict[str, Any] | None = None
    straight_from: tuple[int, int] | None = None  # the widths of the linear layer whose untouched output this is
    depth: int = 0  # the most attention layers that the tokens have been through
    carries: frozenset[int] = frozenset([0])  # the depths whose results get here with no activation on the way

    def cost(self) -> tuple[int, int]:
        return sum(crossing.kind != "norm" for crossing in self.path), len(self.path)


@dataclass
class Operation:
    name: str
    place: Place | None
    module: str
    output: torch.Tensor
    attention: dict[str, Any] | None  # the latest


@dataclass
class ModuleCall:
    module: nn.Module
    name: str
    place: Place | None
    inputs: list[torch.Tensor]
    start: int  # among the operations
    attentions_before: int
    depth: int  # of its input
    end: int = 0
    attentions_after: int = 0
    outputs: list[torch.Tensor] = field(default_factory=list)


def _constant(value: Any) -> float | None:
    if isinstance(value, torch.Tensor):
        is_constant = (
            value.numel() and not value.is_complex() and not value.requires_grad and value.min() == value.max()
        )
        return float(value.flatten()[0]) if is_constant else None
    return float(value) if isinstance(value, (int, float)) or hasattr(value, "__float__") else None


def _axis(name: str, args: Any, kwargs: dict[str, Any], output: torch.Tensor) -> int | None:
    """Along which a softmax runs, counted from the end. None for one that is written out."""
    if name != "softmax":
        return None
    axis = next((each for each in (*args[1:2], kwargs.get("dim"), kwargs.get("axis")) if each is not None), None)
    if axis is None:
        axis = 0 if output.ndim in (1, 3) else 1  # torch's old default
    return int(axis) % output.ndim - output.ndim


def _replaced(value: Any, swap: Callable[[torch.Tensor], torch.Tensor]) -> Any:
    if isinstance(value, (tuple, list)):
        return [_replaced(item, swap) for item in value]
    return swap(value) if isinstance(value, torch.Tensor) else value


class Trace(TorchFunctionMode):
    """Use as `with Trace(...) as trace: subject.logits(trace.ids)`."""

    def __init__(self, subject: Subject, outline: Outline, ids: torch.Tensor) -> None:
        super().__init__()
        self.outline, self.ids = outline, ids.clone()
        self.names = {module: name for name, module in subject.model.named_modules()}
        self.flows: dict[int, tuple[torch.Tensor, Flow]] = {id(self.ids): (self.ids, Flow())}
        self.operations: list[Operation] = []
        self.running: list[ModuleCall] = []
        self.calls: list[ModuleCall] = []  # in the order in which they end
        self.attentions: list[dict[str, Any]] = []
        self.lookups: list[tuple[torch.Tensor, Place | None]] = []  # the tables that the ids index
        self.linear_pairs: list[Place | None] = []  # a widening and a narrowing with nothing between them
        self.added: list[tuple[torch.Tensor, Place | None]] = []  # constants that are added before any attention
        self.unbiased_variance = False
        self.joined: dict[int, Place | None] = {}  # by depth, where attention's result is added to the stream
        self.attended: set[int] = set()  # the depths whose results a later attention layer reads
        self.last_weights: list[torch.Tensor] = []  # of the latest linear map
        self.exits = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self.exits.enter_context(nn.modules.module.register_module_forward_pre_hook(self._begin))
        self.exits.enter_context(nn.modules.module.register_module_forward_hook(self._end))
        super().__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        super().__exit__(*error)
        self.exits.close()

    def _begin(self, module: nn.Module, args: Any) -> None:
        name = self.names.get(module, self.running[-1].name if self.running else "")
        with torch._C.DisableTorchFunction():
            inputs = [tensor.clone() for tensor in tensors_in(args) if self.flow_of(tensor)]
        depth = max((flow.depth for tensor in tensors_in(args) if (flow := self.flow_of(tensor))), default=0)
        call = ModuleCall(module, name, self.outline.place(), inputs, len(self.operations), len(self.attentions), depth)
        self.running.append(call)

    def _end(self, module: nn.Module, args: Any, output: Any) -> None:
        call = self.running.pop()
        with torch._C.DisableTorchFunction():
            call.end, call.outputs = len(self.operations), [tensor.clone() for tensor in tensors_in(output)][:1]
        call.attentions_after = len(self.attentions)
        self.calls.append(call)
        if "Norm" in type(module).__name__ and isinstance(output, torch.Tensor) and (flow := self.flow_of(output)):
            self.flows[id(output)] = (output, replace(flow, path=(*flow.path, self._crossing("norm", call.place))))

    def flow_of(self, tensor: torch.Tensor) -> Flow | None:
        return self.flows.get(id(tensor), (None, None))[1]

    def _crossing(self, kind: str, place: Place | None) -> Crossing:
        return Crossing(kind, self.running[-1].name if self.running else "", place, len(self.attentions))

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        name = getattr(func, "__name__", "").strip("_")
        outputs = [args[0]] if name == "setitem" else list(tensors_in(result))
        if not outputs or re.search(r"_like$|^new_", name):
            return result
        inputs = list(tensors_in(args[:1] if name in _FIRST_ARGUMENT_ONLY else (args, kwargs)))
        dependent = [tensor for tensor in inputs if id(tensor) in self.flows]
        if not dependent:
            return result
        place = self.outline.place()
        flow = self._follow(name, func, args, kwargs, inputs, dependent, outputs[0], place)
        flow = self._with_depth(flow, name, [self.flows[id(each)][1] for each in dependent], place)
        if name in _SUMS and not self.attentions and flow.kind != SCORES and outputs[0].ndim == 3:
            self.added += [(each.expand_as(outputs[0]), place) for each in inputs if id(each) not in self.flows]
        if name in ("var", "std") and kwargs.get("unbiased", kwargs.get("correction", False not in args[2:3])):
            self.unbiased_variance = True
        for output in outputs:
            self.flows[id(output)] = (output, flow)
        if outputs[0].is_floating_point():
            module = self.running[-1].name if self.running else ""
            latest = self.attentions[-1] if self.attentions else None
            self.operations.append(Operation(name, place, module, outputs[0].clone(), latest))
        return result

    def _with_depth(self, flow: Flow, name: str, sources: list[Flow], place: Place | None) -> Flow:
        depth, carries = max(each.depth for each in sources), frozenset().union(*(each.carries for each in sources))
        crossed = flow.path[-1:]
        if (
            crossed
            and crossed[0].kind == "attention"
            and all(len(each.path) < 1 or each.path[-1] is not crossed[0] for each in sources)
        ):
            self.attended |= carries
            return replace(flow, depth=depth + 1, carries=frozenset([depth + 1]))
        if name in _SUMS and not flow.cost()[0] and any(each.carries == {depth} for each in sources):
            self.joined.setdefault(depth, place)
        is_gated = name in _POWERS and not all(each.carries for each in sources)  # as in SwiGLU, or GELU written out
        return replace(flow, depth=depth, carries=frozenset() if is_gated or ACTIVATION.search(name) else carries)

    def _follow(
        self,
        name: str,
        func: Any,
        args: Any,
        kwargs: dict[str, Any],
        inputs: list[torch.Tensor],
        dependent: list[torch.Tensor],
        output: torch.Tensor,
        place: Place | None,
    ) -> Flow:
        values = [tensor for tensor in dependent if tensor.is_floating_point() or tensor.is_complex()]
        if not values:
            tables = [tensor for tensor in inputs if tensor.is_floating_point() and tensor.ndim > 1]
            if name in ("embedding", "getitem") and tables and dependent[0].numel() == self.ids.numel():
                if torch.equal(dependent[0].flatten().sort().values, self.ids.flatten().sort().values):
                    self.lookups.append((tables[0], place))
            return Flow()
        flows = [self.flows[id(tensor)][1] for tensor in values]
        flow = replace(max(flows, key=lambda each: each.kind), path=min(flows, key=Flow.cost).path, straight_from=None)
        if name in ("scaled_dot_product_attention", "multi_head_attention_forward"):
            return self._built_in(name, args, kwargs, flows, output, place)
        if name in _PRODUCTS:
            if name == "baddbmm":
                values = [tensor for tensor in args[1:3] if id(tensor) in self.flows]
            if len(values) >= 2:
                return self._product(name, func, args, kwargs, values, output, place)
            weights = [tensor for tensor in inputs if tensor is not values[0]]
            if name == "linear" or any(tensor.requires_grad and tensor.ndim > 1 for tensor in weights):
                self.last_weights = weights
                widths = (values[0].size(-1), output.size(-1))
                if flows[0].straight_from == widths[::-1] and widths[0] > widths[1] and name == "linear":
                    self.linear_pairs.append(place)
                is_plain = all(isinstance(each._base if each._is_view() else each, nn.Parameter) for each in weights)
                path = (*flow.path, self._crossing("linear", place))
                return Flow(PROJECTED, sure=is_plain, path=path, straight_from=widths)
        if name in ("layer_norm", "rms_norm"):
            return replace(flow, sure=False, path=(*flow.path, self._crossing("norm", place)))
        if name in ("softmax", "exp") and flow.kind == SCORES and flow.attention is not None:
            attention = flow.attention | {"factor": flow.factor, "sure": flow.sure, "softmax at": place}
            attention |= {"scaled at": flow.scaled_at or flow.attention["place"], "weights": output.clone()}
            self.attentions.append(attention | {"scores": values[0].clone(), "axis": _axis(name, args, kwargs, output)})
            return Flow(WEIGHTS, path=flow.path, attention=self.attentions[-1])
        if name in _POWERS and len(values) == 1 and len(args) > 1 and (args[0] is values[0] or _POWERS[name] > 0):
            other = args[1] if args[0] is values[0] else args[0]
            if constant := _constant(other):
                return replace(flow, factor=flow.factor * abs(constant) ** _POWERS[name], scaled_at=place)
            # A table of rotations or a mask leaves the scale alone. Anything learned need not.
            return replace(flow, sure=flow.sure and _POWERS[name] > 0 and not getattr(other, "requires_grad", True))
        peers = [each for each in flows if each.kind == flow.kind]
        agree = all(each.factor == flow.factor and each.attention is flow.attention and each.sure for each in peers)
        return replace(flow, sure=agree and name in _KEEP_SCALE)

    def _described(self, place: Place | None, **facts: Any) -> dict[str, Any]:
        module = self.running[-1] if self.running else None
        reads = module.inputs[0].size(-1) if module and module.inputs and module.inputs[0].ndim else 0
        return {"place": place, "module": module.name if module else "", "reads": reads} | facts

    def _product(
        self,
        name: str,
        func: Any,
        args: Any,
        kwargs: dict[str, Any],
        operands: list[torch.Tensor],
        output: torch.Tensor,
        place: Place | None,
    ) -> Flow:
        """Of two tensors that both depend on the tokens: queries with keys, or weights with values."""
        flows = [self.flows[id(tensor)][1] for tensor in operands]
        lead, path = max(flows, key=lambda each: each.kind), min(flows, key=Flow.cost).path
        if lead.kind == WEIGHTS and lead.attention is not None:
            weights = operands[flows.index(lead)] if flows[0] is not lead else operands[0]
            # With every value at one, each output is the total of the weights that it was averaged with.
            totals = func(*_replaced(args, lambda each: each if each is weights else torch.ones_like(each)), **kwargs)
            lead.attention.update({"used": weights.clone(), "totals": totals, "mixed": output.clone()})
            return Flow(path=(*path, self._crossing("attention", place)))
        if lead.kind == SCORES:
            if self.attentions and lead.attention and self.attentions[-1].get("raw") is lead.attention["raw"]:
                self.attentions[-1]["scores used at"] = place
            return Flow(path=path)
        size = operands[0].size(-1) if name == "baddbmm" else func(*_replaced(args, torch.ones_like), **kwargs).max()
        if size == 1:  # nothing is added up, so this is a product entry by entry
            return Flow(sure=False, path=path)
        factor = flows[0].factor * flows[1].factor * kwargs.get("alpha", 1)
        attention = self._described(place, size=int(size), raw=output / factor, built_in="")
        sure = len(flows) == 2 and all(each.sure for each in flows)
        return Flow(SCORES, factor, sure, flows[0].scaled_at or flows[1].scaled_at, path, attention)

    def _built_in(
        self, name: str, args: Any, kwargs: dict[str, Any], flows: list[Flow], output: torch.Tensor, place: Place | None
    ) -> Flow:
        is_layer = name == "multi_head_attention_forward"
        size = args[3] // args[4] if is_layer else args[0].size(-1)
        factor = kwargs.get("scale") or size**-0.5
        queries_and_keys = [] if is_layer else flows[:2]
        for flow in queries_and_keys:
            factor *= flow.factor
        attention = self._described(place, size=size, factor=float(factor), mixed=output.clone())
        attention |= {"sure": all(flow.sure for flow in queries_and_keys), "scaled at": place, "softmax at": place}
        attention |= {"built_in": "nn.MultiheadAttention" if is_layer else "F.scaled_dot_product_attention"}
        self.attentions.append(
            attention | {"mask": kwargs.get("attn_mask"), "is causal": bool(kwargs.get("is_causal"))}
        )
        return Flow(path=(*min(flows, key=Flow.cost).path, self._crossing("attention", place)))
