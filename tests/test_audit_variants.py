"""`gptkata audit` on one right file with one change: a fault to be found, or an unusual design to be left alone."""

from pathlib import Path

import pytest

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.modes.audit.auditing import audit_file

FILES = Path(__file__).parent / "audit_files"
CACHED = (FILES / "cached_steps.py").read_text()
DRAW = "torch.multinomial(logits[:, -1].softmax(-1), 1)"
SIZES, HEAD = "vocab_size, width):", "        self.head = nn.Linear(width, vocab_size)\n"
PLACES = " + self.places(start + torch.arange(ids.size(1)))"
LIBRARY = """
import torch
from torch import nn

class Talker(nn.Module):
    def __init__(self, vocab_size, width):
        super().__init__()
        self.tokens, self.places = nn.Embedding(vocab_size, width), nn.Embedding(16, width)
        self.body = nn.TransformerEncoderLayer(width, 2, 64, batch_first=True)
        self.head = nn.Linear(width, vocab_size)

    def forward(self, ids, mask=None):
        x = self.tokens(ids) + self.places(torch.arange(ids.size(1)))
        causal = nn.Transformer.generate_square_subsequent_mask(ids.size(1))
        return self.head(self.body(x, causal))
"""
ONE_ROW = """
import torch
from torch import nn

class Talker(nn.Module):
    def __init__(self, vocab_size, width):
        super().__init__()
        self.tokens, self.places = nn.Embedding(vocab_size, width), nn.Embedding(16, width)
        self.attention, self.head = nn.MultiheadAttention(width, 2), nn.Linear(width, vocab_size)

    def forward(self, ids, mask=None):
        x = self.tokens(ids) + self.places(torch.arange(len(ids)))
        return self.head(x + self.attention(x, x, x, attn_mask=mask)[0])

    def generate(self, ids, steps):
        for _ in range(steps):
            mask = nn.Transformer.generate_square_subsequent_mask(len(ids[-16:]))
            ids = torch.cat([ids, self(ids[-16:], mask)[-1:].argmax(-1)])
        return ids
"""


@pytest.fixture
def audit(host, tmp_path):
    def audit(text, edits):
        (tmp_path / "gpt.py").write_text(apply_edits(text, edits))
        result = audit_file(tmp_path / "gpt.py", 1, host.grade)
        assert not result.problem
        return result

    return audit


# The fault, a piece of the line to point at, and the edits.
WRONG = [
    (
        "wrong-position-sampled",
        "def generate",
        CACHED,
        [
            (DRAW, "logits[:, :1].argmax(-1)"),
            (" if cache else ids[:, -16:]", " if 0 else ids[:, -16:]"),
            ("cache=cache", "cache=None"),
        ],
    ),
    ("probabilities-over-batch", "def generate", CACHED, [("-1].softmax(-1)", "-1].softmax(0)")]),
    ("sampled-after-second-softmax", "def generate", CACHED, [("-1].softmax(-1)", "-1].softmax(-1).softmax(-1)")]),
    ("steps-disagree", "def generate", CACHED, [("start + torch", "torch")]),
    ("steps-disagree", "def generate", CACHED, [("cache[0][0].size(2)", "cache[0][0].size(3)")]),
    ("crashes", "chances", CACHED, [(DRAW + "], 1)", "chances], 1)\n            chances = 1")]),
    ("stale-residual", "x + mixed", CACHED, [("return middle +", "return x +")]),
    (
        "no-softmax",
        "einsum(weights",
        CACHED,
        [
            ("weights = scores.softmax(-1)", "scores.softmax(-1)\n        weights = scores"),
            (
                "scores + torch.full(scores.shape[-2:], -torch.inf).triu(k.size(2) - q.size(2) + 1)",
                "scores.tril(k.size(2) - q.size(2))",
            ),
        ],
    ),
    ("scale-by-width", "einsum(q, k", CACHED, [("q.size(-1) ** 0.5", "x.size(-1) ** 0.5")]),
    ("trains-on-inputs", "cross_entropy", CACHED, [("logits.mT, targets", "logits.mT, ids")]),
    ("logits-clipped", ".relu()", CACHED, [("self.head(x)", "self.head(x).relu()")]),
    ("depends-on-batch-size", None, CACHED, [("self.head(x)", "self.head(x) / len(x)")]),
    ("unused-layer", "self.out =", CACHED, [("self.out(mixed),", "mixed if x.is_cpu else self.out(mixed),")]),
    (
        "never-initialised",
        "torch.empty",
        CACHED,
        [
            (HEAD, "        self.head = nn.Parameter(torch.empty(width, vocab_size))\n"),
            ("self.head(x)", "x @ self.head"),
        ],
    ),
    (
        "default-init",
        "self.tokens,",
        CACHED + "\nimport engine\nengine.initialize()\n",
        [(HEAD, HEAD + "        self.head.weight = self.tokens.weight\n")],
    ),
    ("context-not-cropped", "def generate", ONE_ROW, [("len(ids[-16:])", "len(ids)"), ("self(ids[-16:]", "self(ids")]),
    ("memory-not-masked", "self.body(", LIBRARY, [("EncoderLayer", "DecoderLayer"), ("(x, causal)", "(x, x, causal)")]),
    (
        "no-mask",
        "self.body(",
        LIBRARY + "\nmodel = Talker(65, 48)\nmodel(batch, mask=None)\n",
        [("(x, causal)", "(x, mask)")],
    ),
]


@pytest.mark.parametrize("fault, line, text, edits", WRONG, ids=[each[0] for each in WRONG])
def test_the_fault_is_found_and_nothing_else_is(audit, fault, line, text, edits):
    [found] = audit(text, edits).faults
    assert found.id == fault
    assert line in found.place.code if line else not found.place


def test_a_missing_mask_is_found_behind_an_earlier_leak(audit):
    edits = [("(x, causal)", "((x - x.mean(1, keepdim=True)) / (x.var(1, False, True) + 1).sqrt())")]
    assert [fault.id for fault in audit(LIBRARY, edits).faults] == ["norm-over-time", "no-mask"]


def test_generate_is_not_passed_if_the_long_prompt_became_one_word(audit):
    sampler = """
def generate(model, text, stoi, steps):
    ids = [stoi[word] for word in text.split() if word in stoi]
    for _ in range(steps):
        ids.append(int(model(torch.tensor([ids]))[0, -1].argmax()))
"""
    [generate] = [check for check in audit(LIBRARY + sampler, []).checks if check.id == "generate"]
    assert generate.status == "unchecked" and "before it passed the context" in generate.reason


# The edits, and the checks that must still be made and pass.
RIGHT = {
    "layers skipped at random": (
        CACHED,
        [
            (
                "            x, past = stage",
                "            if self.training and torch.rand(()) < 0.8: continue\n            x, past = stage",
            )
        ],
        ["all-learn"],
    ),
    "a window padded on the right": (
        CACHED,
        [
            (
                "self(ids[:, -1:] if cache else ids[:, -16:], cache=cache)",
                "self(F.pad(ids[:, -16:], (0, max(0, 16 - ids.size(1)))))",
            ),
            ("logits[:, -1]", "logits[:, min(ids.size(1), 16) - 1]"),
        ],
        ["generate"],
    ),
    "a count with a long name": (
        CACHED,
        [("ids, max_new_tokens", "ids, num_max_generated"), ("range(max_new_tokens)", "range(num_max_generated)")],
        ["generate"],
    ),
    "train is its training loop": (
        CACHED + "\n    def train(self, batches, epochs):\n        raise SystemExit\n",
        [],
        ["repeatable", "all-learn"],
    ),
    "numbers with unknown names": (
        CACHED,
        [(SIZES, "vocab_size, width, n_heads, spread: int):"), (HEAD, HEAD + "        assert spread > 1\n")],
        ["scale"],
    ),
    "positions behind a switch": (
        CACHED,
        [
            (SIZES, "vocab_size, width, add_positions=False):"),
            (PLACES, PLACES + " * self.on"),
            (HEAD, HEAD + "        self.on = add_positions\n"),
        ],
        ["no-future"],
    ),
    "the head applied by the loss": (
        CACHED
        + "\n    def loss(self, ids, targets):\n        return F.cross_entropy(self.head(self(ids)[0]).mT, targets)\n",
        [("self.head(x)", "x")],
        ["no-future", "scale"],
    ),
    "ids with no batch axis, and the mask from the caller": (ONE_ROW, [], ["shapes", "no-future", "generate"]),
    "targets cut from the ids, and only the loss returned": (
        LIBRARY,
        [
            ("        x = self", "        ids, targets = ids[:, :-1], ids[:, 1:]\n        x = self"),
            ("self.head(self.body(x, causal))", "nn.CrossEntropyLoss()(self.head(self.body(x, causal)).mT, targets)"),
        ],
        ["shapes", "no-future"],
    ),
    "probabilities in eval mode": (
        LIBRARY,
        [
            ("return self.head(self.body(x, causal))", "logits = self.head(self.body(x, causal))"),
            ("(x, causal))", "(x, causal))\n        return logits if self.training else logits.softmax(-1)"),
        ],
        ["raw-logits"],
    ),
    "a banned token, fixed sines and low-rank layers": (
        LIBRARY,
        [
            (HEAD, HEAD + "        self.pe = nn.Parameter(torch.sin(self.places.weight))\n        del self.places\n"),
            ("self.places(torch.arange(ids.size(1)))", "self.pe[: ids.size(1)].detach()"),
            ("nn.Linear(width, vocab_size)", "nn.Sequential(*map(nn.Linear, (48, 8, 48, 8), (8, 48, 8, vocab_size)))"),
            ("(x, causal))", "(x, causal)).index_fill(-1, torch.tensor(0), -1e9)"),
        ],
        ["uses-the-past", "first-loss", "all-learn", "feed-forward"],
    ),
    "a head that reads every layer, and positions in the second only": (
        CACHED,
        [
            (PLACES, ""),
            (
                "self.places = nn.Embedding(vocab_size, width), nn.Embedding(16, width)",
                "self.early = nn.Embedding(vocab_size, width), []",
            ),
            ("kept.append(past)", "kept.append(past)\n            self.early.append(self.head(x))"),
            ("        kept = []", "        kept, self.stages[0].mixer.slope, self.stages[1].mixer.slope = [], 0, 0.5"),
            ("scores.softmax(-1)", "(scores + self.slope * torch.arange(k.size(2))).softmax(-1)"),
        ],
        ["none-shared", "uses-order"],
    ),
    "the scale applied before the projections": (
        CACHED,
        [(" / q.size(-1) ** 0.5", ""), ("self.qkv(x)", "self.qkv(x / (x.size(-1) / 2) ** 0.25)")],
        ["softmax-axis"],
    ),
    "a cache in a list": (
        LIBRARY,
        [
            (HEAD, HEAD + "        self.cache = []\n"),
            (
                "        x = self",
                "        self.cache.append(ids)\n        ids = torch.cat(self.cache, 1)\n        x = self",
            ),
        ],
        ["shapes", "repeatable"],
    ),
    "a masked encoder and decoder": (
        LIBRARY,
        [
            ("TransformerEncoderLayer(width, 2, 64", "Transformer(width, 2, 2, 2, 64"),
            ("(x, causal)", "(x, x, causal, causal, causal)"),
        ],
        ["no-future", "residual"],
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_an_unusual_design_has_no_fault(audit, name):
    text, edits, passing = RIGHT[name]
    result = audit(text, edits)
    assert not result.faults
    assert set(passing) <= {check.id for check in result.checks if check.status == "pass"}


NEW_SYNTAX = """
lazy import torch
lazy import package_that_is_not_there
lazy from torch import nn

type Ids = torch.Tensor
SIZES = frozendict(d=32, V=50)

class Talker[T](nn.Module):
    def __init__(self):
        super().__init__()
        d, self.note = SIZES["d"], t"{SIZES}"
        self.tokens, self.places, self.qkv = nn.Embedding(SIZES["V"], d), nn.Embedding(16, d), nn.Linear(d, 3 * d)
        self.f, self.out = nn.Sequential(nn.Linear(d, 4 * d), nn.GELU(), nn.Linear(4 * d, d)), nn.Linear(d, SIZES["V"])

    def forward(self, ids: Ids) -> Undefined:
        x = self.tokens(ids) + self.places(torch.arange(ids.size(1)))
        x = x + nn.functional.scaled_dot_product_attention(*self.qkv(x).chunk(3, -1), is_causal=True)
        return self.out(x + self.f(x))
"""


def test_the_newest_syntax_loads_and_an_inline_feed_forward_layer_is_counted_as_one(audit):
    result = audit(NEW_SYNTAX, [])
    assert not result.faults and result.parameters["feed-forward"] == 8 * 32 * 32 + 5 * 32
