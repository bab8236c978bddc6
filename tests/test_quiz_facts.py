"""The quiz's answers, measured on the solutions, and its symptoms, observed on the catalogue's mistakes."""

import math
import sys
from functools import cache
from types import ModuleType, SimpleNamespace

import pytest
import torch
from torch import nn

from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.kata import core_track
from gptkata.grader.modes.interview.oral import bank


def load(changed=None, edits=()):
    """Every name in the solutions, with edits made to one step."""
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        for kata in core_track():
            module = ModuleType(kata.module)
            exec(apply_edits(kata.solution.read_text(encoding="utf-8"), edits if kata == changed else ()), vars(module))
            patch.setitem(sys.modules, kata.module, module)
            names |= vars(module)
    return SimpleNamespace(**names)


KIT = load()


def ids_of(*sections):
    return [entry.id for entry in bank.entries().values() if entry.section in sections]


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


@cache
def sizes_only(V, T, d, h, L):
    """A model with shapes and no storage."""
    with torch.device("meta"):
        return KIT.GPT(V, T, d, h, L)


def model(s, V=None):
    return sizes_only(V or s.V, s.T, s.d, s.h, s.L)


def shapes(s, T=None):
    """The shapes that really pass through a one-layer model."""
    seen = {}
    gpt = sizes_only(s.V, T or s.T, s.d, s.h, 1)
    hooks = [
        layer.register_forward_hook(lambda _, given, out, name=name: seen.update({name: out.shape}))
        for name, layer in gpt.named_modules()
    ]
    scope = KIT.attention.__globals__

    def attention(q, k, v, mask):
        seen.update(q=q.shape, k=k.shape, v=v.shape, mask=mask.shape, scores=(q @ k.mT).shape)
        return KIT.attention(q, k, v, mask)

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(scope, "attention", attention)
        gpt(torch.zeros(s.B, T or s.T, dtype=torch.long, device="meta"))
    for hook in hooks:
        hook.remove()
    return seen


def weights(kit, head_size=8, length=6):
    """One head's attention weights, read off by using the identity as the values."""
    q, k = torch.randn(2, 1, 1, length, head_size, generator=torch.Generator().manual_seed(0))
    return kit.attention(q, k, torch.eye(length), kit.causal_mask(length))[0, 0]


def divisor(s):
    q, k = torch.ones(1, s.hs), torch.stack([torch.ones(s.hs), torch.zeros(s.hs)])
    row = KIT.attention(q, k, torch.eye(2), torch.ones(1, 2, dtype=torch.bool))[0]
    return s.hs / (row[0] / row[1]).log()


def loss_at(probability):
    return KIT.next_token_loss(torch.tensor([[[probability, 1 - probability]]]).log(), torch.tensor([[0]]))


def targets(s):
    return KIT.get_batch(torch.arange(5000), s.B, s.T)[1]


def ratio(probs):
    return probs[0, 0] / probs[0, 1]


def logit_spread(s):
    gpt = KIT.GPT(2000, 4, s.d, s.h, 0)
    return gpt.head(gpt.norm(torch.randn(20, s.d))).std().item()


MEASURED = {
    "step1/windows": lambda s: len(torch.arange(s.N).unfold(0, s.T + 1, 1)),
    "step1/tokens-per-step": lambda s: s.S * targets(s).numel(),
    "step1/targets": lambda s: targets(s).shape,
    "step2/visible-pairs": lambda s: KIT.causal_mask(s.T).sum(),
    "step2/equal-scores": lambda s: KIT.masked_softmax(torch.ones(s.T, s.T), KIT.causal_mask(s.T))[s.i, s.i],
    "step2/mask": lambda s: shapes(s)["mask"],
    "step3/scores-per-head": lambda s: shapes(s)["scores"][2:].numel(),
    "step3/all-scores": lambda s: s.L * shapes(s)["scores"].numel(),
    "step3/divisor": divisor,
    "step3/dot-product-variance": lambda s: (torch.randn(50000, s.hs) * torch.randn(50000, s.hs)).sum(1).var(),
    "step3/longer-context": lambda s: shapes(s, s.k * s.T)["scores"].numel() / shapes(s)["scores"].numel(),
    "step3/attention-parameters": lambda s: size(model(s).blocks[0].attn),
    "step3/scores": lambda s: shapes(s)["scores"],
    "step3/queries": lambda s: shapes(s)["q"],
    "step3/fused-projection": lambda s: shapes(s)["blocks.0.attn.qkv"],
    "step4/feed-forward-parameters": lambda s: size(model(s).blocks[0].ff),
    "step4/norm-parameters": lambda s: sum(size(m) for m in model(s).modules() if isinstance(m, nn.LayerNorm)),
    "step4/hidden": lambda s: shapes(s)["blocks.0.ff.up"],
    "step4/block-output": lambda s: shapes(s)["blocks.0"],
    "step5/position-table": lambda s: size(model(s).positions),
    "step5/logit-spread": logit_spread,
    "step5/logits": lambda s: shapes(s)[""],
    "step5/embeddings": lambda s: shapes(s)["blocks.0.norm1"],
    "step5/head-weight": lambda s: model(s).head.weight.shape,
    "step6/count": lambda s: size(model(s)),
    "step6/block": lambda s: size(model(s).blocks[0]),
    "step6/tying-saves": lambda s: KIT.count_parameters(s.V, s.T, s.d, s.L, tied=False) - size(model(s)),
    "step6/table-share": lambda s: size(model(s).tokens) / size(model(s)),
    "step6/vocabulary-growth": lambda s: size(model(s, 50257)) - size(model(s)),
    "step7/first-loss": lambda s: KIT.next_token_loss(torch.zeros(1, 1, s.V), torch.tensor([[0]])),
    "step7/signals": lambda s: len(targets(s)[0]),
    "step7/perplexity": lambda s: math.e**s.x,
    "step7/loss-from-probability": lambda s: loss_at(s.p),
    "step7/flattened-logits": lambda s: torch.empty(shapes(s)[""], device="meta").flatten(0, 1).shape,
    "step8/cache-size": lambda s: s.L * sum(shapes(s)[name][1:].numel() for name in "kv"),
    "step8/cached-scores": lambda s: KIT.causal_mask(s.T + 1)[-1].sum(),
    "step8/temperature-ratio": lambda s: ratio(KIT.next_token_probs(torch.tensor([[s.r, 1.0]]).log(), 0.5)),
    "step8/top-two": lambda s: KIT.next_token_probs(torch.tensor([[s.p, s.q, 0.01]]).log(), top_k=2)[0, 0],
    "step8/next-logits": lambda s: torch.empty(shapes(s)[""], device="meta")[:, -1].shape,
}
SAMPLED = ("step3/dot-product-variance", "step5/logit-spread")


@pytest.mark.parametrize("name", ids_of("number", "shape"))
def test_the_answer_is_what_the_solutions_give(name):
    torch.manual_seed(0)
    for seed in range(3):
        question = bank.build(name, seed)
        measured = MEASURED[name](SimpleNamespace(**question.sizes))
        if isinstance(measured, torch.Size | int):
            assert question.values == (list(measured) if question.kind == "shape" else [measured])
        else:
            assert question.values == [pytest.approx(float(measured), rel=0.03 if name in SAMPLED else 1e-4)]


def test_the_figures_quoted_for_gpt2_small():
    gpt = sizes_only(50257, 1024, 768, 12, 12)
    parts = [12 * size(gpt.blocks[0].ff), size(gpt.tokens), 12 * size(gpt.blocks[0].attn), size(gpt.positions)]
    assert all(f"{part / 1e6:.1f}M" in bank.build("step6/largest-part", 0).explanation for part in parts)


def close(one, other):
    return torch.allclose(one, torch.as_tensor(other, dtype=one.dtype), atol=1e-4)


def raises_index_error(action):
    try:
        action()
    except IndexError:
        return True
    return False


def only_nan_row(kit, row):
    return weights(kit).isnan().any(1).nonzero().flatten().tolist() == [row]


def short_rows(kit):
    sums = weights(kit).sum(1)
    return close(weights(kit).triu(1), 0) and close(sums[-1], 1) and (sums[:-1] < 0.999).all()


def level_future(kit):
    future = weights(kit)[0, 1:]
    return close(weights(kit).sum(1), 1) and future[0] > 0 and close(future, future[0])


def sharpening(kit):
    """How much sharper the weights are in a wide head than in a narrow one, if head size 1 is right."""
    narrow, wide = (weights(kit, head_size, 64)[32:].amax(1).mean() for head_size in (4, 256))
    return wide / narrow if close(weights(kit, 1), weights(KIT, 1)) else 1


def with_heads(kit, heads):
    """Whether the layer matches the reference, and whether it is causal."""
    layer, reference, x = kit.CausalSelfAttention(24, heads), KIT.CausalSelfAttention(24, heads), torch.randn(2, 7, 24)
    layer.load_state_dict(reference.state_dict())
    changed = torch.cat([x[:, :-1], x[:, -1:] + 1], dim=1)
    return close(layer(x), reference(x)), close(layer(x)[:, :-1], layer(changed)[:, :-1])


def zero_weights(kit):
    block = kit.Block(8, 2)
    for layer in block.modules():
        if isinstance(layer, nn.Linear):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)
    return close(block(torch.randn(2, 5, 8)), 0)


def adds_up(kit):
    f, (a, b) = kit.FeedForward(8), torch.randn(2, 5, 8)
    return close(f(a) + f(b), f(a + b) + f(0 * a))


def small_gpt(kit):
    return kit.GPT(94, 64, 96, 4, 4)


def first_loss(kit):
    x, y = torch.randint(94, (2, 2, 16))
    return kit.next_token_loss(small_gpt(kit)(x), y).item()


def shuffled(kit):
    gpt = kit.GPT(9, 8, 16, 2, 1)
    return close(gpt(torch.tensor([[1, 2, 3, 4]]))[:, -1], gpt(torch.tensor([[3, 1, 2, 4]]))[:, -1])


def best_loss(kit):
    y = torch.randint(94, (2, 16))
    return kit.next_token_loss(100.0 * nn.functional.one_hot(y, 94), y).item()


def growing_norm(kit):
    table, (x, y), norms = nn.Embedding(9, 9), torch.randint(9, (2, 2, 5)), []
    for _ in range(3):
        kit.train_step(table, torch.optim.SGD(table.parameters(), lr=0), x, y)
        norms.append(table.weight.grad.norm())
    return close(torch.stack(norms) / norms[0], [1, 2, 3])


def unrepeatable(kit):
    noisy, batches = nn.Sequential(nn.Embedding(9, 9), nn.Dropout()), [tuple(torch.randint(9, (2, 2, 5)))]
    return kit.evaluate(noisy, batches) != kit.evaluate(noisy, batches)


def same_text(kit):
    table, prompt = nn.Embedding(30, 30), torch.tensor([[1]])
    first, second, hotter = (kit.generate(table, prompt, 30, 8, temperature) for temperature in (1, 1, 5))
    return first.equal(second) and not first.equal(hotter)


def backwards_dial(kit):
    cold, hot = (kit.next_token_probs(torch.arange(5.0)[None], temperature).max() for temperature in (0.2, 2))
    return cold < hot


SHOWS = {
    "step1/copies": lambda kit: torch.equal(*kit.get_batch(torch.arange(50), 4, 8)),
    "step1/rare-crash": lambda kit: raises_index_error(lambda: kit.get_batch(torch.arange(12), 200, 8)),
    "step2/first-row": lambda kit: only_nan_row(kit, 0),
    "step2/last-row": lambda kit: only_nan_row(kit, 5),
    "step2/short-rows": short_rows,
    "step2/level-future": level_future,
    "step3/sharper": lambda kit: sharpening(kit) > 2,
    "step3/flatter": lambda kit: sharpening(kit) < 0.6,
    "step3/many-heads": lambda kit: with_heads(kit, 1)[0] and with_heads(kit, 4) == (False, True),
    "step3/many-heads-leak": lambda kit: with_heads(kit, 1)[0] and not with_heads(kit, 4)[1],
    "step4/zero-weights": zero_weights,
    "step4/fixed-spread": lambda kit: close(kit.Block(8, 2)(50 * torch.randn(2, 5, 8)).var(-1, correction=0), 1),
    "step4/adds-up": adds_up,
    "step5/huge-first-loss": lambda kit: 45 < first_loss(kit) < 75,
    "step5/shuffled": shuffled,
    "step5/too-many": lambda kit: size(small_gpt(kit)) == 471744,
    "step5/too-few": lambda kit: size(small_gpt(kit)) == 127200,
    "step7/floor": lambda kit: abs(first_loss(kit) - 4.54) < 0.01 and round(best_loss(kit), 2) == 3.56,
    "step7/large-first-loss": lambda kit: abs(first_loss(kit) - 145) < 5,
    "step7/growing-norm": growing_norm,
    "step7/unrepeatable": unrepeatable,
    "step8/late-crash": lambda kit: raises_index_error(
        lambda: kit.generate(kit.GPT(9, 4, 8, 2, 1), torch.tensor([[1]]), 8, 4)
    ),
    "step8/backwards-dial": backwards_dial,
    "step8/same-text": same_text,
}


@pytest.mark.parametrize("name", ids_of("symptom"))
def test_only_the_right_choice_gives_the_symptom(name):
    entry = bank.entries()[name]
    catalogue = mistakes_of(entry.kata)

    def shows(edits):
        torch.manual_seed(0)
        return bool(SHOWS[name](load(entry.kata, edits)))

    assert shows(catalogue[entry.fields["answer"]].edits) and not shows(())
    assert [other for other in entry.fields["others"] if any(map(shows, catalogue[other].forms))] == []
