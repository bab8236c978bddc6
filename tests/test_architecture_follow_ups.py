"""BPE and the architecture exercises: solutions against other implementations, and answers outside the catalogues."""

import json
import random

import pytest
import torch
from support import ALL_SOLUTIONS, ANSWERS, SOLUTIONS, edited, files_in, messages
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import parametrize

from gptkata.solutions import bpe, classifier_head, lora, mixture_of_experts, swiglu

WORDS = ["the ", "then", "he", "eee", "é", "猫", "🙂", "\r\n", "  ", "banana"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def prose(seed, words=150):
    return "".join(random.Random(seed).choices(WORDS, k=words))


def agree(ours, theirs):
    return ours.shape == theirs.shape and torch.allclose(ours, theirs, atol=1e-5)


def test_bpe_encodes_and_decodes_as_tiktoken_does():
    import tiktoken

    merges = bpe.train(prose(0), 300)
    pieces = [bytes([byte]) for byte in range(256)]
    for left, right in merges:
        pieces.append(pieces[left] + pieces[right])
    ranks = {piece: rank for rank, piece in enumerate(pieces)}
    theirs = tiktoken.Encoding("test", pat_str=r"[\s\S]+", mergeable_ranks=ranks, special_tokens={})
    for seed in range(10):
        assert bpe.encode(prose(seed), merges) == theirs.encode(prose(seed))
        ids = random.Random(seed).choices(range(300), k=50)
        assert bpe.decode(ids, merges) == theirs.decode(ids)


@pytest.mark.parametrize("seed", range(3))
def test_bpe_learns_the_merges_that_tokenizers_learns(seed):
    from tokenizers import Tokenizer, models, trainers

    theirs = Tokenizer(models.BPE())
    letters = [chr(0x100 + byte) for byte in range(256)]  # one for each byte, in the same order
    trainer = trainers.BpeTrainer(vocab_size=296, initial_alphabet=letters, show_progress=False)
    theirs.train_from_iterator(["".join(letters[byte] for byte in prose(seed).encode())], trainer)
    merges = json.loads(theirs.to_str())["model"]["merges"]
    assert bpe.train(prose(seed), 296) == [tuple(map(theirs.token_to_id, pair)) for pair in merges]


def test_swiglu_is_llamas_feed_forward_layer():
    from transformers.models.llama.modeling_llama import LlamaConfig, LlamaMLP

    theirs = LlamaMLP(LlamaConfig(hidden_size=8, intermediate_size=20, num_attention_heads=2))
    x = torch.randn(2, 3, 8)
    matrices = [layer.weight for layer in (theirs.gate_proj, theirs.up_proj, theirs.down_proj)]
    assert agree(swiglu.swiglu(x, *matrices), theirs(x))
    assert swiglu.hidden_width(LlamaConfig().hidden_size, 256) == LlamaConfig().intermediate_size


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_mixture_is_mixtrals(k):
    from transformers.models.mixtral import modeling_mixtral as mixtral

    sizes = {"hidden_size": 8, "intermediate_size": 6, "num_attention_heads": 2, "num_key_value_heads": 2}
    theirs = mixtral.MixtralSparseMoeBlock(mixtral.MixtralConfig(**sizes, num_local_experts=5, num_experts_per_tok=k))
    for parameter in theirs.parameters():
        nn.init.normal_(parameter, std=0.4)
    experts = [
        lambda x, both=both, down=down: swiglu.swiglu(x, *both.chunk(2), down)
        for both, down in zip(theirs.experts.gate_up_proj, theirs.experts.down_proj, strict=True)
    ]
    x = torch.randn(2, 7, 8)
    assert agree(mixture_of_experts.mixture(x, lambda x: F.linear(x, theirs.gate.weight), experts, k), theirs(x))
    logits = torch.randn(30, 5)
    # Their shares sum to k, and ours to one.
    assert agree(k * mixture_of_experts.balance_loss(logits, k), mixtral.load_balancing_loss_func((logits,), 5, k))


def test_lora_is_a_parametrisation_of_the_weight():
    class Update(nn.Module):
        def forward(self, weight):
            return torch.addmm(weight, ours.B, ours.A, alpha=8 / 3)

    ours, theirs, x = lora.LoRALinear(nn.Linear(6, 4), 3, 8.0), nn.Linear(6, 4), torch.randn(5, 6)
    nn.init.normal_(ours.B)
    theirs.load_state_dict(ours.base.state_dict())
    parametrize.register_parametrization(theirs, "weight", Update())
    assert agree(ours(x), theirs(x))
    parametrize.remove_parametrizations(theirs, "weight")
    assert agree(ours.merged().weight, theirs.weight)


def test_the_classifier_is_that_of_transformers_and_the_mean_is_torchs():
    from transformers.models.gpt2.modeling_gpt2 import GPT2Config, GPT2ForSequenceClassification

    config = GPT2Config(vocab_size=9, n_embd=8, n_layer=1, n_head=2, pad_token_id=0, bos_token_id=1, eos_token_id=1)
    theirs = GPT2ForSequenceClassification(config).eval()
    ids = torch.tensor([[3, 4, 0, 0], [0, 0, 5, 6], [0, 7, 8, 0], [1, 2, 3, 4]])
    mask = ids != 0
    found = theirs(ids, attention_mask=mask, output_hidden_states=True)
    hidden = found.hidden_states[-1]
    assert agree(classifier_head.classify(hidden, mask, theirs.score.weight, torch.zeros(2), "last"), found.logits)
    ids[0], table = 0, torch.randn(9, 5)
    assert agree(classifier_head.mean_pool(table[ids], ids != 0), F.embedding_bag(ids, table, padding_idx=0))


ENCODE_LOOP = "    for rank, pair in enumerate(merges):\n        ids = merge(ids, pair, 256 + rank)\n"
RANKING = "(-counts[pair], pair)"
WIDTH = "multiple * math.ceil(even / multiple)"
ADD_EXPERT = "out[rows] += weights[rows, slots, None] * expert(tokens[rows])"
LORA_UPDATE = "update = x @ self.A.T"
MEAN = "total / count.clamp(min=1)"
MULTIPLIED = ("hidden.masked_fill(~mask[..., None], 0)", "(hidden * mask[..., None])")
LAST = "(torch.arange(T, device=mask.device) * mask).argmax(dim=1)"
COPY = "parameter.copy_(value)"

RIGHT = {
    "bpe: pairs as lists": [("merges.append(best)", "merges.append(list(best))")],
    "bpe: str.replace on one character for each id": [
        (
            "    merged, i = [], 0\n",
            "    return [*map(ord, ''.join(map(chr, ids)).replace(''.join(map(chr, pair)), chr(new_id)))]\n",
        )
    ],
    "bpe: the lowest rank present, again and again": [
        (
            "    for rank, pair in enumerate(merges):\n",
            "    ranks = {pair: rank for rank, pair in enumerate(merges)}\n"
            "    while known := ranks.keys() & set(pairwise(ids)):\n"
            "        rank = ranks[pair := min(known, key=ranks.get)]\n",
        )
    ],
    "swiglu: Llama's own rounding": [(WIDTH, "multiple * ((int(2 * 4 * width / 3) + multiple - 1) // multiple)")],
    "swiglu: in place on its own tensors": [("F.silu(gate) * up", "F.silu(gate, inplace=True).mul(up)")],
    "swiglu: one fused matrix": [("x @ w_gate.T, x @ w_up.T", "F.linear(x, torch.cat([w_gate, w_up])).chunk(2, -1)")],
    "mixture_of_experts: index_add_ and idle experts skipped": [
        (ADD_EXPERT, "len(rows) and out.index_add_(0, rows, weights[rows, slots, None] * expert(tokens[rows]))")
    ],
    "mixture_of_experts: the router on three axes": [("router(tokens)", "router(x).flatten(0, 1)")],
    "mixture_of_experts: rescaled with an epsilon": [
        ("best.softmax(dim=-1)", "(p := logits.softmax(-1).gather(1, chosen)) / (p.sum(-1, keepdim=True) + 1e-9)")
    ],
    "lora: empty, then initialised": [
        ("torch.randn(rank, inputs) / inputs**0.5", "nn.init.kaiming_uniform_(torch.empty(rank, inputs), a=5**0.5)"),
        ("torch.zeros(outputs, rank)", "nn.init.zeros_(base.weight.new_empty(outputs, rank))"),
    ],
    "lora: dropout on the update": [(LORA_UPDATE, "update = nn.functional.dropout(x, 0.5, self.training) @ self.A.T")],
    "lora: through the whole matrix": [("x @ self.A.T @ self.B.T", "x @ (self.B @ self.A).T")],
    "classifier_head: an epsilon in the count": [MULTIPLIED, (MEAN, "total / (count + 1e-9)")],
    "classifier_head: a flipped mask": [(LAST, "T - 1 - mask.flip(1).int().argmax(1)")],
    "classifier_head: nanmean": [(MEAN, "hidden.masked_fill(~mask[..., None], torch.nan).nanmean(1).nan_to_num()")],
    "gpt2_weights: float64": [("    return model", "    return model.double()")],
    "gpt2_weights: frozen": [("    return model", "    return model.requires_grad_(False)")],
    "gpt2_weights: shares the file's memory": [(COPY, "parameter.data = value")],
}

WRONG = {
    "bpe: ties by the second id first": [(RANKING, "(-counts[pair], pair[::-1])")],
    "bpe: ties by the sum of the ids": [(RANKING, "(-counts[pair], sum(pair))")],
    "bpe: ties by the first id alone": [(RANKING, "(-counts[pair], pair[0])")],
    "bpe: replaces in a string of digits": [
        (
            ENCODE_LOOP,
            "    for rank, (a, b) in enumerate(merges):\n"
            "        ids = [*map(int, ' '.join(map(str, ids)).replace(f'{a} {b}', str(256 + rank)).split())]\n",
        )
    ],
    "bpe: normalises the text": [
        ('text.encode("utf-8"))\n    for', '__import__("unicodedata").normalize("NFC", text).encode())\n    for')
    ],
    "swiglu: 2.66 for 8/3": [("8 * width / 3", "2.66 * width")],
    "swiglu: 2.67 for 8/3": [("8 * width / 3", "2.67 * width")],
    "swiglu: a float width": [(WIDTH, "-(-even // multiple) * multiple")],
    "swiglu: squeezed": [("hidden @ w_down.T", "(hidden @ w_down.T).squeeze()")],
    "mixture_of_experts: the router's bias left out": [("router(tokens)", "tokens @ router.weight.T")],
    "mixture_of_experts: always two experts": [("router(tokens), k)", "router(tokens), 2)")],
    "mixture_of_experts: a capacity": [
        (
            ADD_EXPERT,
            f"rows, slots = (t[: 1 + 5 * chosen.numel() // (4 * len(experts))] for t in (rows, slots)); {ADD_EXPERT}",
        )
    ],
    "mixture_of_experts: route alone is detached": [
        ("return best.softmax(dim=-1)", "return best.softmax(dim=-1).detach()"),
        ("route(router(tokens), k)", "router(tokens).topk(k)\n    weights = weights.softmax(-1)"),
    ],
    "mixture_of_experts: the loss as a float": [(".sum()", ".sum().item()")],
    "lora: dropout on the base's input too": [
        (LORA_UPDATE, f"x = nn.functional.dropout(x, 0.1, self.training)\n        {LORA_UPDATE}")
    ],
    "lora: dropout in eval mode": [(LORA_UPDATE, "update = nn.functional.dropout(x, 0.1) @ self.A.T")],
    "lora: no update in training mode": [("self.scale * update", "(0 if self.training else self.scale) * update")],
    "lora: the first merge is kept": [("        return layer", "        return vars(self).setdefault('kept', layer)")],
    "lora: the first product is kept": [
        ("x @ self.A.T @ self.B.T", "x @ vars(self).setdefault('kept', self.A.T @ self.B.T)")
    ],
    "classifier_head: NaN hidden by where": [MULTIPLIED, (MEAN, "torch.where(count > 0, total / count, 0)")],
    "classifier_head: padding found by its zeros": [("mask.sum(dim=1, keepdim=True)", "(hidden[..., :1] != 0).sum(1)")],
    "classifier_head: the place before the first padding": [(LAST, "mask.int().argmin(1) - 1")],
    "gpt2_weights: a fixed number of heads": [("width, heads, layers)", "width, 2, layers)")],
    "gpt2_weights: the thirds of c_attn's bias in another order": [
        (COPY, "parameter.copy_(value.roll(width) if value.shape == (3 * width,) else value)")
    ],
    "gpt2_weights: the biases of the two c_proj swapped": [
        (
            '{theirs}.{kind}"]',
            '{theirs}.{kind}".replace("attn.c_proj.b", "@").replace("mlp.c_proj.b", "attn.c_proj.b")'
            '.replace("@", "mlp.c_proj.b")]',
        )
    ],
}


def verdict(grade, label, edits):
    kata = label.partition(":")[0]
    return grade(kata, edited(kata, *edits))


@pytest.mark.parametrize("label", RIGHT)
def test_a_right_answer_passes(grade, label):
    step = verdict(grade, label, RIGHT[label])
    assert step.status == "pass", messages(step)


@pytest.mark.parametrize("label", WRONG)
def test_a_wrong_answer_fails(grade, label):
    step = verdict(grade, label, WRONG[label])
    assert step.status == "fail", messages(step)


def test_a_loader_is_not_judged_on_a_model_that_it_was_not_written_for(grade):
    files = files_in(ANSWERS / "right" / "three_projections")
    files["step5_model.py"] += "\nGPT.forward = lambda self, ids: self.unembed(self.tok(ids))\n"
    step = grade("gpt2_weights", files)
    assert step.status != "pass" and not step.mistakes
    assert "Finish step5 first" in messages(step)


def test_a_loader_that_fits_no_model_is_the_learners_fault(grade):
    loader = ALL_SOLUTIONS["gpt2_weights.py"].replace('"ff.up"', '"mlp.up"')
    step = grade("gpt2_weights", SOLUTIONS | {"gpt2_weights.py": loader})
    assert step.status == "fail" and "mlp" in messages(step) and "Finish" not in messages(step)
