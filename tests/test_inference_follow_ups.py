"""The inference, preference and arithmetic katas: their solutions against other implementations, and their verdicts."""

import itertools
import statistics

import pytest
import torch
from support import edited, messages
from torch import nn
from torch.nn import functional as F

from gptkata.grader.engine.judge.reference import solution_module
from gptkata.grader.engine.kata import find_kata
from gptkata.grader.katas.chance import fits


def solution(name):
    return solution_module(find_kata(name))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def llama():
    from transformers.models.llama import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    sizes = {"vocab_size": 11, "hidden_size": 24, "intermediate_size": 16, "num_hidden_layers": 3}
    heads = {"num_attention_heads": 6, "num_key_value_heads": 2}
    return LlamaForCausalLM(LlamaConfig(**sizes, **heads, initializer_range=0.3, eos_token_id=None)).eval()


@pytest.mark.parametrize(("top_p", "temperature"), [(0.01, 1.0), (0.6, 0.5), (0.9, 2.0), (1.0, 1.0)])
def test_top_p_agrees_with_transformers(top_p, temperature):
    from transformers.generation.logits_process import TopPLogitsWarper

    logits = 2 * torch.randn(20, 50)
    expected = TopPLogitsWarper(top_p)(None, logits / temperature).softmax(-1)
    assert torch.allclose(solution("top_p").top_p_probs(logits, top_p, temperature), expected)


def test_beam_search_agrees_with_transformers(llama):
    prompt = torch.tensor([3, 7, 4])
    options = {"num_beams": 4, "num_return_sequences": 4, "length_penalty": 0.0, "max_new_tokens": 5}
    expected = llama.generate(prompt[None], **options, return_dict_in_generate=True, output_scores=True)
    ids, scores = solution("beam_search").beam_search(lambda ids: llama(ids).logits, prompt, 5, 4)
    assert ids.equal(expected.sequences) and torch.allclose(scores, expected.sequences_scores, atol=1e-4)


def test_a_beam_that_holds_every_text_ranks_them_as_enumeration_does():
    after, end = torch.randn(3, 3).log_softmax(-1), 2
    texts = {}
    for tokens in itertools.product(range(3), repeat=3):
        text = [0, *(tokens[: tokens.index(end) + 1] if end in tokens else tokens)]
        texts[tuple(text + [end] * (4 - len(text)))] = sum(float(after[pair]) for pair in itertools.pairwise(text))
    model = nn.Embedding.from_pretrained(after)
    ids, scores = solution("beam_search").beam_search(model, torch.tensor([0]), 3, len(texts), end)
    assert scores.tolist() == pytest.approx(sorted(texts.values(), reverse=True), abs=1e-5)
    assert scores.tolist() == pytest.approx([texts[tuple(row)] for row in ids.tolist()], abs=1e-5)
    assert len(ids.unique(dim=0)) == len(texts)


def test_speculation_gives_pairs_of_tokens_the_targets_joint_distribution():
    target, draft = (nn.Embedding.from_pretrained(torch.randn(3, 3)) for _ in range(2))
    speculate = solution("speculative_decoding").speculate
    first = speculate(target, draft, torch.zeros(20_000, 1, dtype=torch.int64), 2)
    second = speculate(target, draft, torch.tensor([row[-1:] for row in first]), 2)
    pairs = torch.tensor([(one + other)[:2] for one, other in zip(first, second, strict=True)])
    counts = (3 * pairs[:, 0] + pairs[:, 1]).bincount(minlength=9)
    p, q = target.weight.softmax(-1), draft.weight.softmax(-1)
    assert fits(counts, (p[0, :, None] * p).flatten()) and not fits(counts, (q[0, :, None] * q).flatten())


def test_int8_agrees_with_torchs_quantizer():
    kit, weight, x, bias = solution("int8_weights"), 0.02 * torch.randn(9, 40), torch.randn(2, 3, 40), torch.randn(9)
    ints, scales = kit.quantize(weight)
    rounded = torch.fake_quantize_per_channel_affine(weight, scales, torch.zeros(9, dtype=torch.int32), 0, -127, 127)
    assert ints.abs().amax(1).eq(127).all() and torch.allclose(ints * scales[:, None], rounded)
    assert torch.allclose(kit.int8_linear(x, ints, scales, bias), F.linear(x, rounded, bias), atol=1e-5)


def test_answer_log_probs_agree_with_the_loss_of_transformers(llama):
    ids, mask = torch.randint(11, (1, 8)), torch.tensor([[0, 0, 0, 1, 1, 1, 0, 0]]).bool()
    output = llama(ids, labels=ids.where(mask, -100))
    assert torch.allclose(solution("dpo_loss").answer_log_probs(output.logits, ids, mask), -3 * output.loss)


def test_dpo_is_logistic_regression_on_the_leads():
    chosen, rejected, ref_chosen, ref_rejected = four = -30 * torch.rand(4, 16)
    leads = 0.3 * ((chosen - rejected) - (ref_chosen - ref_rejected))
    expected = F.binary_cross_entropy_with_logits(leads, torch.ones(16))
    assert torch.allclose(solution("dpo_loss").dpo_loss(*four, 0.3), expected)


def test_advantages_are_standard_scores_and_zero_for_any_equal_rewards():
    advantages, rewards = solution("policy_loss").group_advantages, torch.randn(7).tolist()
    expected = list(map(statistics.NormalDist.from_samples(rewards).zscore, rewards))
    assert advantages(torch.tensor([rewards]))[0].tolist() == pytest.approx(expected, abs=1e-5)
    assert not advantages(100 * torch.rand(50, 1).repeat(1, 7)).any()


def test_the_first_policy_update_is_reinforce():
    log_probs, advantages, mask = (-torch.rand(3, 5)).requires_grad_(), torch.randn(3), torch.ones(3, 5).bool()
    loss = solution("policy_loss").policy_loss(log_probs, log_probs.detach(), advantages, mask, 0.2)
    reinforce = -(advantages[:, None] * log_probs).mean()
    assert torch.allclose(*(torch.autograd.grad(each, log_probs)[0] for each in (loss, reinforce)))


@pytest.mark.parametrize("training", [False, True])
def test_flops_agree_with_torchs_counter_on_the_kits_gpt(training):
    from torch.utils.flop_counter import FlopCounterMode

    model = solution("step5").GPT(13, 10, 24, 4, 3)
    with FlopCounterMode(display=False) as counter:
        logits = model(torch.randint(13, (1, 10)))
        if training:
            logits.sum().backward()
    assert 10 * solution("flops_per_token").flops_per_token(13, 10, 24, 3, training) == counter.get_total_flops()


def test_cache_bytes_agree_with_the_cache_of_transformers(llama):
    cache = llama(torch.randint(11, (5, 7)), use_cache=True).past_key_values
    held = sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)
    assert solution("memory_bytes").kv_cache_bytes(5, 7, 3, 24, 6, 2, 4) == held


def test_training_bytes_agree_with_what_adam_holds():
    trained, frozen = nn.Parameter(torch.randn(30)), nn.Parameter(torch.randn(50), requires_grad=False)
    optimizer = torch.optim.Adam([trained, frozen])
    trained.sum().backward()
    optimizer.step()
    states = [state for each in optimizer.state.values() for state in each.values() if state.ndim]
    held = sum(tensor.nbytes for tensor in (trained, frozen, trained.grad, *states))
    assert solution("memory_bytes").training_bytes(80, 30, 4, 2) == held


GUARDED_SCALES = "torch.where(largest > 0, largest / 127, 1.0)"
COIN = "torch.rand_like(p_guess)"
RIGHT = {
    "top-p by a threshold on the logits": (
        "top_p",
        ("keep.scatter(-1, order, keep)", "logits >= logits.gather(-1, order.gather(-1, keep.sum(-1)[:, None] - 1))"),
    ),
    "top-p with no case for 1": ("top_p", ("(ahead < top_p) | (top_p == 1)", "~(ahead > top_p)")),
    "top-p by a large negative fill": (
        "top_p",
        ("probs * keep", "(logits / temperature).masked_fill(~keep, -1e9).softmax(-1)"),
    ),
    "beams that start as dead copies": (
        "beam_search",
        ("prompt[None]", "prompt.repeat(beams, 1)"),
        ("torch.zeros(1, device=prompt.device)", "torch.tensor([0.0] + [-1e9] * (beams - 1))"),
    ),
    "acceptance in logs": (
        "speculative_decoding",
        (f"{COIN} < p_guess / q_guess", f"{COIN}.log() < p_guess.log() - q_guess.log()"),
    ),
    "speculation with epsilons": (
        "speculative_decoding",
        ("/ q_guess", "/ (q_guess + 1e-8)"),
        ("multinomial(leftover,", "multinomial(leftover + 1e-12,"),
    ),
    "the largest epsilon in a scale": ("int8_weights", (GUARDED_SCALES, "largest / 127 + 1e-6")),
    "a floor under the magnitude": ("int8_weights", (GUARDED_SCALES, "largest.clamp(min=1e-5) / 127")),
    "dpo by softplus": ("dpo_loss", ("-F.logsigmoid(lead)", "F.softplus(-lead)")),
    "the largest epsilon in an advantage": ("policy_loss", ("(std + 1e-6) * (std > 0)", "(std + 1e-4)")),
}
WRONG = {
    "top-p among the best 50": ("top_p", ("(ahead < top_p)", "(ahead < top_p) & (torch.arange(ahead.size(1)) < 50)")),
    "top-p that leaves a trace": ("top_p", ("probs * keep", "probs * keep + 1e-9")),
    "top-p that divides in place": ("top_p", ("(logits / temperature)", "logits.div_(temperature)")),
    "beams that see only the last token": ("beam_search", ("model(ids)", "model(ids[:, -1:])")),
    "finished texts set aside and merged at the end": (
        "beam_search",
        ("    for step in", "    done = {}\n    for step in"),
        (
            "tokens[:, None]], dim=1)\n",
            "tokens[:, None]], dim=1)\n"
            "        for row, score in zip(ids.tolist(), scores.tolist()):\n"
            "            if row[-1] == end or step == new_tokens - 1:\n"
            "                done[tuple(row + [end] * (new_tokens - 1 - step))] = score\n"
            "    rows = sorted(done, key=done.get, reverse=True)[:beams]\n"
            "    ids, scores = torch.tensor(rows), torch.tensor([done[row] for row in rows])\n",
        ),
    ),
    "a normal coin": ("speculative_decoding", (COIN, "torch.randn_like(p_guess)")),
    "the target's forward called for each guess": (
        "speculative_decoding",
        (
            "target(ids)[:, n - 1 :]",
            "torch.stack([target.forward(ids[:, : n + i])[:, -1] for i in range(q.size(1))], 1)",
        ),
    ),
    "a product in half precision": ("int8_weights", ("x @ ints", "x.bfloat16().float() @ ints")),
    "leads held within 50": ("dpo_loss", ("logsigmoid(lead)", "logsigmoid(lead.clamp(-50, 50))")),
    "id 0 taken for padding": ("dpo_loss", ("mask[:, 1:]", "(mask & (ids != 0))[:, 1:]")),
    "a spread of at least 1": ("policy_loss", ("(std + 1e-6)", "std.clamp(min=1)")),
    "a clip that lets gradients through": (
        "policy_loss",
        ("ratio.clamp(1 - clip, 1 + clip)", "ratio + (ratio.clamp(1 - clip, 1 + clip) - ratio).detach()"),
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(grade, name):
    step = grade(RIGHT[name][0], edited(*RIGHT[name]))
    assert step.status == "pass", messages(step)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_fails(grade, name):
    assert grade(WRONG[name][0], edited(*WRONG[name])).status == "fail"
