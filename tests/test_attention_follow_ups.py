"""The attention follow-ups: solutions against torch and transformers, and verdicts on answers in other styles."""

from types import SimpleNamespace

import pytest
import torch
from support import ANSWERS, edited, messages
from torch.nn.functional import scaled_dot_product_attention as library_attention

from gptkata.grader.engine.judge.reference import right_sources, run_source, solution_module
from gptkata.grader.engine.kata import find_kata, read_toml
from gptkata.grader.engine.worker.calls import Call
from gptkata.grader.engine.worker.probes import result

VARIANTS = read_toml(ANSWERS / "attention_variants.toml")


@pytest.mark.parametrize(("kata", "name"), [(kata, name) for kata in VARIANTS for name in VARIANTS[kata]])
def test_an_answer_gets_the_verdict_that_is_due(grade, kata, name):
    variant = VARIANTS[kata][name]
    files = edited(kata, *variant.get("edits", []), base={})
    files[f"{kata}.py"] += variant.get("code", "")
    step = grade(kata, files)
    due = ("fail", variant["named"]) if "named" in variant else ("pass", [])
    assert (step.status, sorted(step.mistakes)) == due, messages(step)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def solution(name):
    return solution_module(find_kata(name))


def assert_close(ours, theirs):
    assert ours.shape == theirs.shape and torch.allclose(ours, theirs, atol=2e-5)


def heads_of(x, heads):
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)


@pytest.fixture
def gpt2():
    """transformers' GPT-2, and the same layers as the parts that the kv_cache stub describes."""
    from transformers.models.gpt2.modeling_gpt2 import GPT2Config, GPT2LMHeadModel

    sizes = {"vocab_size": 31, "n_positions": 32, "n_embd": 24, "n_layer": 2, "n_head": 4}
    whole = GPT2LMHeadModel(GPT2Config(**sizes, initializer_range=0.3, bos_token_id=0, eos_token_id=0)).eval()

    def in_parts(block):
        def finish(x, mixed):
            x = x + block.attn.c_proj(mixed.transpose(1, 2).flatten(2))
            return x + block.mlp(block.ln_2(x))

        return SimpleNamespace(qkv=lambda x: heads_of(block.attn.c_attn(block.ln_1(x)), 12).chunk(3, 1), finish=finish)

    body = whole.transformer
    head = torch.nn.Sequential(body.ln_f, whole.lm_head)
    return whole, SimpleNamespace(tokens=body.wte, positions=body.wpe, blocks=list(map(in_parts, body.h)), head=head)


def test_the_cache_and_its_logits_are_those_of_transformers(gpt2):
    whole, parts = gpt2
    ids, cache, logits = torch.randint(31, (2, 9)), None, []
    for piece in ids.split([4, 1, 3, 1], dim=1):
        new, cache = solution("kv_cache").forward(parts, piece, cache)
        logits.append(new)
    theirs = whole(ids, use_cache=True)
    assert_close(torch.cat(logits, 1), theirs.logits)
    for (keys, values), layer in zip(cache, theirs.past_key_values.layers, strict=True):
        assert_close(keys, layer.keys)
        assert_close(values, layer.values)


def test_cached_generation_picks_what_the_uncached_model_would(gpt2):
    whole, parts = gpt2
    text = solution("kv_cache").generate(parts, torch.randint(31, (3, 4)), 10)
    assert text.shape == (3, 14) and torch.equal(text[:, 4:], whole(text).logits[:, 3:-1].argmax(-1))


@pytest.mark.parametrize(("offset", "base"), [(0, 10000.0), (17, 500000.0)])
def test_rope_is_llamas(offset, base):
    from transformers.models.llama.modeling_llama import LlamaConfig, LlamaRotaryEmbedding, apply_rotary_pos_emb

    rope_parameters = {"rope_type": "default", "rope_theta": base}
    tables = LlamaRotaryEmbedding(LlamaConfig(hidden_size=30, num_attention_heads=3, rope_parameters=rope_parameters))
    q, k, v = torch.randn(3, 2, 3, 7, 10)
    turned = apply_rotary_pos_emb(q, k, *tables(q, offset + torch.arange(7)[None]))
    assert_close(solution("rope").rope(q, offset, base), turned[0])
    assert_close(solution("rope").rope_attention(q, k, v, base), library_attention(*turned, v, is_causal=True))


def test_the_other_accepted_pairing_is_gpt_js():
    from transformers.models.gptj.modeling_gptj import apply_rotary_pos_emb, create_sinusoidal_positions

    kata, x = find_kata("rope"), torch.randn(2, 3, 7, 10)
    theirs = apply_rotary_pos_emb(x.transpose(1, 2), *create_sinusoidal_positions(12, 10)[None, 5:].chunk(2, -1))
    assert_close(run_source(kata, right_sources(kata)[1], Call("rope", (x, 5), 0), result), theirs.transpose(1, 2))


@pytest.mark.parametrize("kv_heads", [1, 2, 3, 6])
def test_the_grouped_layer_is_torchs(kv_heads):
    x, (wq, wo), (wk, wv) = torch.randn(2, 7, 30), torch.randn(2, 30, 30) / 5, torch.randn(2, 30, 5 * kv_heads) / 5
    q, k, v = heads_of(x @ wq, 6), heads_of(x @ wk, kv_heads), heads_of(x @ wv, kv_heads)
    theirs = library_attention(q, k, v, is_causal=True, enable_gqa=True).transpose(1, 2).flatten(2) @ wo
    assert_close(solution("grouped_query").grouped_layer(x, wq, wk, wv, wo, 6, kv_heads), theirs)


@pytest.mark.parametrize("window", [1, 4, 20])
def test_the_window_is_transformers_whole_and_step_by_step(window):
    from transformers.masking_utils import sliding_window_causal_mask_function

    ours, places, (q, k, v) = solution("sliding_window"), torch.arange(9), torch.randn(3, 2, 3, 9, 5)
    mask = sliding_window_causal_mask_function(window)(0, 0, places[:, None], places)
    theirs = library_attention(q, k, v, mask)
    assert torch.equal(ours.window_mask(9, window), mask)
    assert_close(ours.window_attention(q, k, v, window), theirs)
    cache = k[:, :, :0], v[:, :, :0]
    for t in range(9):
        output, *cache = ours.window_step(q[:, :, [t]], k[:, :, [t]], v[:, :, [t]], *cache, window)
        assert_close(output, theirs[:, :, [t]])


@pytest.mark.parametrize("heads", [1, 3, 8, 12, 112])
def test_alibi_is_blooms(heads):
    from transformers.models.bloom.modeling_bloom import build_alibi_tensor

    ours, (q, k, v) = solution("alibi"), torch.randn(3, 2, heads, 7, 5)
    bias = build_alibi_tensor(torch.ones(1, 7), heads, torch.float32)
    assert_close(ours.alibi_slopes(heads), bias[:, 0, 1])
    theirs = library_attention(q, k, v, bias + torch.full((7, 7), -torch.inf).triu(1))
    assert_close(ours.alibi_attention(q[:, :, 4:], k, v, ours.alibi_slopes(heads)), theirs[:, :, 4:])


def test_cross_attention_is_torchs_layer():
    layer = torch.nn.MultiheadAttention(12, 3, bias=False, kdim=9, vdim=9, batch_first=True)
    x, memory = torch.randn(2, 5, 12), torch.randn(2, 4, 9)
    padding = torch.tensor([[False] * 4, [False, False, True, True]])
    weights = [w.T for w in (layer.q_proj_weight, layer.k_proj_weight, layer.v_proj_weight, layer.out_proj.weight)]
    ours = solution("cross_attention").cross_attention(x, memory, torch.tensor([4, 2]), *weights, 3)
    assert_close(ours, layer(x, memory, memory, key_padding_mask=padding)[0])


def test_left_padding_gives_the_zeros_that_torch_gives():
    (q, k, v), real = torch.randn(3, 2, 3, 4, 5), torch.tensor([[0, 0, 1, 1], [1, 0, 1, 0]]).bool()
    theirs = library_attention(q, k, v, real[:, None, None] & torch.ones(4, 4).tril().bool())
    assert_close(solution("cross_attention").padded_attention(q, k, v, real, True), theirs)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("tile", [1, 4, 50])
def test_tiled_attention_is_torchs(tile, causal):
    q, k, v = torch.randn(3, 2, 3, 11, 6)
    ours = solution("tiled_attention").tiled_attention(q, k, v, tile, causal)
    assert_close(ours, library_attention(q, k, v, is_causal=causal))


@pytest.mark.parametrize("width", [1, 7, 16])
def test_the_sinusoids_are_distilberts(width):
    from transformers.models.distilbert.modeling_distilbert import create_sinusoidal_embeddings

    theirs, x = torch.empty(40, width), torch.randn(2, 10, width)
    create_sinusoidal_embeddings(40, width, theirs)
    assert_close(solution("sinusoidal_positions").sinusoidal_table(40, width), theirs)
    assert_close(solution("sinusoidal_positions").add_positions(x, 30), x + theirs[30:])
