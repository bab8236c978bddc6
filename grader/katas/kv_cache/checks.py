import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check
from gptkata.grader.katas.attention_checks import qkv

from . import probes
from .probes import HEAD_SIZE, HEADS, LAYERS, VOCAB

CLEAR_LEAD = 1e-3  # of the best logit over the next, which rounding (about 1e-5) can't overturn


def _attend(trial: Trial, batch: int, heads: int, cached: int, new: int, size: int) -> None:
    past = tuple(trial.randn(batch, heads, cached, size) for _ in "kv") if cached else None
    about = f"attend(q, k, v {(batch, heads, new, size)}, {f'a past of {cached} positions' if cached else None})"
    trial.compare("attend", *qkv(trial, batch, heads, new, size), past, via=probes.attended, about=about)


@check()
def no_past(trial: Trial) -> None:
    """with no past, attend is causal attention"""
    _attend(trial, 1, 2, 0, 3, 5)
    _attend(trial, 2, 3, 0, 7, 6)
    _attend(trial, 3, 2, 0, 1, 5)


@check(no_past)
def one_new_token(trial: Trial) -> None:
    """one new token sees the whole past, and joins it"""
    _attend(trial, 1, 2, 4, 1, 5)
    _attend(trial, 2, 3, 1, 1, 6)
    _attend(trial, 3, 2, 70, 1, 5)


@check(one_new_token)
def several_new_tokens(trial: Trial) -> None:
    """several new tokens see the past, but not each other's future"""
    _attend(trial, 1, 2, 4, 3, 5)
    _attend(trial, 2, 3, 1, 7, 6)
    _attend(trial, 3, 2, 4, 4, 5)
    _attend(trial, 1, 2, 3, 70, 5)


def _in_pieces(trial: Trial, batch: int, *lengths: int) -> None:
    seed, ids = trial.seed(), trial.randint(VOCAB, batch, sum(lengths))
    about = "forward on ids " + ", then ".join(str((batch, length)) for length in lengths)
    trial.compare("forward", seed, list(ids.split(list(lengths), dim=1)), None, via=probes.in_pieces, about=about)


@check(several_new_tokens)
def prompt(trial: Trial) -> None:
    """forward gives a prompt's logits, and a cache for every block"""
    _in_pieces(trial, 2, 5)
    _in_pieces(trial, 1, 1)


@check(prompt)
def same_logits(trial: Trial) -> None:
    """a text fed in pieces gets the same logits as without a cache"""
    _in_pieces(trial, 1, 5, 1)
    _in_pieces(trial, 2, 1, 1, 5, 2, 1)


@check(same_logits)
def two_texts(trial: Trial) -> None:
    """a text goes on from its own cache after another has begun"""
    pieces = [trial.randint(VOCAB, 2, length) for length in (5, 2, 1)]
    about = "forward on ids (2, 5), then on another text (2, 2), then on (2, 1) with the first text's cache"
    trial.compare("forward", trial.seed(), *pieces, via=probes.interrupted, about=about)


@check(two_texts)
def reads_the_cache(trial: Trial) -> None:
    """forward takes the past from the cache alone"""
    # No text gives these keys and values, so an answer that works the past out again can't match.
    for cached, new in ((7, 1), (90, 5)):
        cache = [tuple(trial.randn(2, HEADS, cached, HEAD_SIZE) for _ in "kv") for _ in range(LAYERS)]
        about = f"forward on ids (2, {new}) with a cache of {cached} positions that the check made up"
        ids = trial.randint(VOCAB, 2, new)
        trial.compare("forward", trial.seed(), [ids], cache, via=probes.in_pieces, about=about)


def _has_no_near_tie(trial: Trial, seed: int, prompts: torch.Tensor, new: int) -> bool:
    text = trial.reference("generate", seed, [prompts], new, via=probes.generated)["result of call 1"]
    logits = trial.reference("forward", seed, [text], None, via=probes.in_pieces)["tensor of logits from call 1"]
    best, second = logits[:, prompts.size(1) - 1 :].topk(2).values.unbind(-1)
    return bool((best - second).min() > CLEAR_LEAD)


def _generate(trial: Trial, batch: int, length: int, new: int, calls: int = 1) -> None:
    while True:
        seed, prompts = trial.seed(), trial.randint(VOCAB, calls * batch, length)
        if _has_no_near_tie(trial, seed, prompts, new):
            break
    about = f"generate(model, ids {(batch, length)}, {new})" + (", called on two prompts" if calls > 1 else "")
    trial.compare("generate", seed, list(prompts.split(batch)), new, via=probes.generated, about=about)


@check(reads_the_cache)
def greedy(trial: Trial) -> None:
    """generate continues each prompt greedily, from a fresh start"""
    # One call, so that a cache which outlives its text is seen from empty, wherever the answer keeps it.
    _generate(trial, 12, 3, 5, calls=2)


@check(greedy)
def short_texts(trial: Trial) -> None:
    """generate handles a one-token prompt, and no new tokens"""
    _generate(trial, 1, 1, 2)
    _generate(trial, 12, 1, 3)  # one row may well get the right ids from wrong logits
    _generate(trial, 2, 3, 0)


@check(short_texts)
def long_prompt(trial: Trial) -> None:
    """generate reads all of a long prompt"""
    _generate(trial, 4, 70, 1)


@check(greedy)
def no_recomputing(trial: Trial) -> None:
    """generate sends each position through the model once"""
    batch, length, new = 2, 7, 5
    _generate(trial, batch, length, new)
    if trial.failure:
        return
    run, in_text = trial.records[-1].got["_positions run"], batch * (length + new)
    trial.measured = f"{run} positions run for {in_text} tokens"
    if run > in_text:
        without_cache = batch * sum(range(length, length + new))
        raise Failure(
            f"For {trial.records[-1].about}, the ids are right, but a block was given {run} positions, "
            f"and the texts have only {in_text}. Which of them did it already know?",
            "kv-past-recomputed" if run >= without_cache else None,
        )
