"""What a setting's name means, a value for one that the file does not give, and smaller values for large ones."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

import torch

# The first match wins. Names are compared in lower case, without underscores.
_ROLES = {
    "": r"drop|eps|bias|init|std|rate|path|file|dir$|name|type|^use|^is|^tie|idx|index|id$|ids$|theta|base|norm"
    r"|(?<!fc)(?<!ff)(?<!ffn)(?<!mlp)scal",
    "ratio": r"ratio$|mult(iplier)?$|expan|(ff|fc|mlp|widening|hidden)\w*(factor|scal)",
    "vocab": r"voca?b|^(n|num|number(of)?)(tokens?|chars?|characters|embeddings|words|symbols)$|(alphabet|dict)size",
    "kv heads": r"kvheads?$|keyvalueheads$|(kv|query)groups$|^(n|num)?(kv|keyvalues)$|localheads$|headskv$",
    "head size": r"heads?(size|dim|width)|^(d|dim)(head|k|v|q|kv|key|value)$|^(key|val|value|query|q|k|v|qk)(dim|size)$"
    r"|^hs$",
    "heads": r"heads?$|heads?(count|num)|^nh$",
    "layers": r"^(n|num|no)\w*(layers?|blocks?|decoders?|stacks?)$|^(depth|layers|blocks|nl)$"
    r"|(layer|block)s?(count|num)",
    "context": r"blocks?(size|len)|context|ctx|seq\w*(len|size)|^max(len|seq|pos|tokens$|t$)|^(n|num)(pos|seq)"
    r"|^(bptt|block|maxinputlen\w*)$",
    "inner width": r"^(d|dim|n)(ff|inner|hid$|mlp)|feedforward|intermediate|^(ff|mlp|inner)\w*(dim|size|hidden|width)",
    "width": r"emb|^(d|dim|n)(model|in|out|total)$|model(dim|size)|hidden|^(n?dims?|width|ninp|emsize)$|channels"
    r"|features",
}
_LETTERS = {"V": "vocab", "T": "context", "S": "context", "H": "heads", "L": "layers", "N": "layers"}
_LETTERS |= dict.fromkeys("DCE", "width")
# They all differ, so that a scale or an axis can be told from its size.
SMALL = {"vocab": 65, "context": 32, "width": 48, "heads": 4, "layers": 2}
ESSENTIAL = tuple(SMALL)
_KEPT_VOCAB = 300
_OTHER_SETTINGS: list[tuple[str, Any]] = [
    (r"drop|^p$", 0.1),
    (r"eps", 1e-5),
    (r"device", "cpu"),
    (r"causal|masked|usemask|decoder$|autoregress|bias|^scale(att\w*)?$|batchfirst|prenorm|normfirst|affine", True),
    (r"std$|initializerrange|initrange", 0.02),
    (r"theta|ropebase", 10000.0),
    (r"batch", 8),
    (r"^topk|activeexperts|expertspertok|activatedexperts", 2),
    (r"experts?$", 4),
    (r"multipleof", 8),
    (r"^(pad|bos|eos|sos|unk)\w*(id|idx|index|token)$", 0),
    (r"^lr$|learningrate|weightdecay", 1e-3),
    (r"^(act|activation|hiddenact|activationfunction)$", "gelu"),
    (r"dtype", torch.float32),
    (r"^(use|add|apply|with|enable)\w*(pos|rope|rotary|resid|skip|norm|ln|head|scal|mlp|ffn)|^(rope|rotary)$", True),
    (r"^(n|num)(?!orm|ame|o)[a-z]{4,}s$", 2),
    (r"rank$|window", 8),
    (r"^(use|is|has|tie|share|enable|add|return|output)|flash|checkpoint|verbose|debug", False),
]


def squashed(name: str) -> str:
    return re.sub(r"[_\-]", "", name).lower()


@cache
def role_of(name: str) -> str:
    """Empty for a name that is not a size."""
    if len(name) == 1:
        return _LETTERS.get(name.upper(), "")
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, squashed(name))), "")


def is_size(value: Any) -> bool:
    return type(value) is int and value > 0


@dataclass
class Sizing:
    """One attempt's sizes. Every size that the file states passes through `__call__`."""

    shrunk: tuple[str, ...] = ()  # which of vocab, context, layers and width
    original: dict[str, int] = field(default_factory=dict)  # by role, from an attempt that left the width alone
    stated: dict[str, int] = field(default_factory=dict)  # by role, as this attempt uses them
    changes: dict[str, tuple[int, int]] = field(default_factory=dict)  # by name
    guesses: dict[str, Any] = field(default_factory=dict)  # by name
    blind: set[str] = field(default_factory=set)  # guesses for which the name gave no clue
    left_off: set[str] = field(default_factory=set)  # switches that are off only because nothing sets them
    batch_sizes: list[int] = field(default_factory=list)  # for a model that works with no other

    @property
    def narrowing(self) -> Fraction:
        """Heads are dropped and the head size is kept, so that a scale written as a number stays right."""
        width, heads = self.original.get("width", 0), self.original.get("heads", 0)
        if "width" not in self.shrunk or width <= 128:
            return Fraction(1)
        if not heads:
            return Fraction(1, 4) if width <= 1024 else Fraction(256, width)
        return Fraction(min(heads, 4 if width // heads <= 32 else 2), heads) if width % heads == 0 else Fraction(1)

    def _smaller(self, role: str, value: int) -> int:
        if role in ("context", "layers") and role in self.shrunk:
            return min(value, SMALL[role])
        if role == "vocab" and role in self.shrunk and value > _KEPT_VOCAB:
            return SMALL[role]
        if role in ("width", "inner width") and value > 128 or role == "heads" and value == self.original.get(role):
            return max(1, int(value * self.narrowing))
        if role == "kv heads":
            return max(1, int(value * self.narrowing))
        return value

    def __call__(self, name: str, value: int) -> int:
        role = role_of(name)
        if not is_size(value) or role in ("heads", "layers") and value > 128 or role == "width" and value < 8:
            return value  # such as `dim=1`, or an N that is no count of layers
        small = self._smaller(role, value)
        if small != value:
            self.changes[name] = (value, small)
        self.note(name, small)
        return small

    def note(self, name: str, value: Any) -> None:
        role = role_of(name)
        vague = len(name) == 1 or "hidden" in name.lower() and value in (4 * self.stated.get(role, 0),)
        if role and is_size(value) and not (vague and role in self.stated):
            self.stated[role] = value

    def for_role(self, role: str) -> int:
        if role in self.stated:
            return self.stated[role]
        if role == "heads" and "width" in self.stated:
            width = self.stated["width"]
            return (
                max(1, width // self.stated["head size"]) if "head size" in self.stated else 4 if width % 8 == 0 else 1
            )
        if role == "width" and "heads" in self.stated:
            return self.stated["heads"] * self.stated.get("head size", 12)
        if role in SMALL:
            return SMALL[role]
        width, heads = self.for_role("width"), self.for_role("heads")
        return {"head size": width // heads, "kv heads": heads, "inner width": 4 * width, "ratio": 4}[role]

    def guess_number(self, name: str) -> int:
        """For a setting of which no more is known than that it is a number."""
        self.blind.add(name)
        is_width = re.search(r"^d[a-z]|dim|size|width|units", squashed(name))
        return self.guesses.setdefault(name, self.for_role("width") if is_width else 2)

    def guess(self, name: str, role: str = "") -> Any:
        """Raises KeyError for a name that says too little."""
        if role := role or role_of(name):
            value = self.stated[role] = self.for_role(role)
        else:
            found = [value for pattern, value in _OTHER_SETTINGS if re.search(pattern, squashed(name))]
            if not found:
                raise KeyError(name)
            value = found[0]
        self.guesses[name] = value
        return value
