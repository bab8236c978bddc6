import math
import re

import torch

from gptkata.grader.engine.judge.trial import Failure, Trial, check

from . import probes

WORDS = "the The cat CAT, sat on mat. Zebra it's 42 7 café naïve a I (well) dog-tired".split()
GAPS = [" ", " ", "  ", "\n", "\t", " \n"]


def _text(trial: Trial, words: list[str]) -> str:
    words = trial.random.sample(words, len(words))
    gaps = trial.random.sample(GAPS * 10, len(GAPS) * 10)
    return " " + "".join(word + gap for word, gap in zip(words, GAPS + gaps, strict=False)) + "\n"


def _vocabulary(trial: Trial, tokenizer: str, small: str) -> None:
    """`small` holds eight symbols, each once, and no capitals, so that only their order can change its ids."""
    text = f"{_text(trial, WORDS * 2)} the end END"
    # The second encodes without a crash under most mistakes, and so says more about which it is.
    for known, sample in ((small, small), (text, "the end"), (text, "the END"), (text, _text(trial, WORDS))):
        about = f"{tokenizer}({known[:24]!r}{'...' * (len(known) > 24)}) encoding {sample[:24]!r}"
        trial.compare(tokenizer, known, sample, via=probes.encoded, about=about)
    if trial.failure and not trial.failure.crash:
        # The order of a set is arbitrary, so there is no one output to recognise it by.
        ids = trial.records[0].got["encoding"]
        ids = ids if isinstance(ids, list) else []
        if ids != trial.records[0].expected["encoding"] and sorted(map(str, ids)) == list("01234567"):
            trial.failure.mistake = "unsorted-vocabulary"


def _decoding(trial: Trial, tokenizer: str, small: str) -> None:
    for text, ids in ((small, [2, 0, 1]), (_text(trial, WORDS), [3, 3, *trial.randint(15, 9).tolist(), 0, 2])):
        about = f"{tokenizer}({text[:24]!r}{'...' * (len(text) > 24)}).decode({ids})"
        trial.compare(tokenizer, text, ids, via=probes.decoded, about=about)


@check()
def char_vocabulary(trial: Trial) -> None:
    """CharTokenizer numbers the sorted distinct characters"""
    _vocabulary(trial, "CharTokenizer", "warm sky")


@check(char_vocabulary)
def char_decoding(trial: Trial) -> None:
    """CharTokenizer decodes ids back to text"""
    _decoding(trial, "CharTokenizer", "cab")


@check()
def word_vocabulary(trial: Trial) -> None:
    """WordTokenizer numbers the sorted distinct words"""
    _vocabulary(trial, "WordTokenizer", "we go up an old ice cap too")


@check(word_vocabulary)
def word_decoding(trial: Trial) -> None:
    """WordTokenizer decodes ids back to text"""
    _decoding(trial, "WordTokenizer", "the cat sat")


@check(char_vocabulary, word_vocabulary)
def unknown_symbols(trial: Trial) -> None:
    """an unknown symbol raises KeyError or ValueError"""
    for tokenizer, sample in (("CharTokenizer", "cab"), ("CharTokenizer", "~"), ("WordTokenizer", "the dog sat")):
        about = f"{tokenizer}('the cat sat').encode({sample!r})"
        outcome = trial.run(tokenizer, "the cat sat", sample, via=probes.on_unknown, about=about, evidence=False)
        if outcome != "refused":
            raise Failure(f"{about} returned {outcome[:80]}.", "unknown-symbol-accepted")


@check()
def splitting(trial: Trial) -> None:
    """split_ids holds out the end, with no overlap"""
    # These products are exact, so that rounding can't excuse an id too many or too few.
    for length, fraction in ((8, 0.25), (64, 0.125), (16, 0.75), (6, 0.0)):
        ids = torch.randperm(length, generator=trial.generator) + 10
        trial.compare("split_ids", ids, fraction, via=probes.split, about=f"split_ids({length} ids, {fraction})")
    if trial.failure:
        if not trial.failure.crash and _is_shuffled(trial.records[1].got, trial.records[1].call.args[0].tolist()):
            trial.failure.mistake = "split-shuffled"
        return
    for length, fraction in ((37, 0.1), (trial.random.randrange(101, 999, 10), 0.2), (7, 0.1)):
        ids, about = trial.randint(1000, length), f"split_ids({length} ids, {fraction})"
        train, held = trial.run("split_ids", ids, fraction, via=probes.split, about=about, evidence=False).values()
        sizes = {math.floor(length * fraction), math.ceil(length * fraction)}
        if train + held != ids.tolist() or len(held) not in sizes:
            mistake = "split-rounded-twice" if abs(len(train) + len(held) - length) == 1 else None
            raise Failure(f"{about} returned parts of {len(train)} and {len(held)} ids.", mistake)


def _is_shuffled(parts: object, ids: list[int]) -> bool:
    if not isinstance(parts, dict) or not all(isinstance(part, list) for part in parts.values()):
        return False
    joined = [item for part in parts.values() for item in part]
    neighbours = set(zip(ids, ids[1:], strict=False))
    kept = sum(pair in neighbours or pair[::-1] in neighbours for pair in zip(joined, joined[1:], strict=False))
    return sorted(joined) == sorted(ids) and kept < len(ids) // 2 and joined != sorted(ids)


def _draw(trial: Trial, length: int, batch_size: int, context: int, calls: int) -> torch.Tensor:
    """Where each row of each call starts, once the rows are known to be true windows."""
    ids = torch.randperm(length, generator=trial.generator) * 3 + 5
    about = f"get_batch({length} ids, {batch_size}, {context})"
    drawn = trial.run("get_batch", ids, batch_size, context, calls, via=probes.batches, about=about, evidence=False)
    if len(drawn) != calls:
        raise Failure(f"{about} gave no batch.")
    place_of = {token: place for place, token in enumerate(ids.tolist())}
    x, y = (
        torch.tensor([[[place_of.get(token, -9) for token in row] for row in pair[key].tolist()] for pair in drawn])
        for key in "xy"
    )
    if (x < 0).any() or (x.diff() != 1).any():
        raise Failure(f"For {about}, a row of x is not a run of consecutive ids.", _start_mistake(x, length))
    if (y != x + 1).any():
        shifts = {0: "targets-not-shifted", 2: "targets-shifted-twice", -1: "targets-shifted-back"}
        mistake = next((name for shift, name in shifts.items() if ((y == x + shift) | (y < 0)).all()), None)
        row = tuple((y != x + 1).any(-1).nonzero()[0].tolist())
        raise Failure(
            f"For {about}, a row of x holds positions {x[row].tolist()} of ids, and y holds {y[row].tolist()}.",
            (mistake if (y >= 0).float().mean() > 0.9 else None) or _start_mistake(y, length),
        )
    return x[..., 0]


def _start_mistake(places: torch.Tensor, length: int) -> str | None:
    wraps = (places[..., :-1] == length - 1) & (places[..., 1:] == 0)
    return "start-too-large" if wraps.any() else None


def _shapes(trial: Trial) -> list[tuple[int, ...]]:
    got = trial.records[-1].got
    return [tuple(tensor.shape) for tensor in got[0].values()] if isinstance(got, list) and got else []


@check()
def windows(trial: Trial) -> None:
    """get_batch gives windows, with y one token later"""
    try:
        _draw(trial, 5000, 3, 7, calls=1)
    except Failure as failure:
        known = {((7, 3), (7, 3)): "batch-transposed", ((3, 7), (3,)): "one-target-per-window"}
        known |= {((3, 7), (3, 1)): "one-target-per-window", ((3, 6), (3, 6)): "window-too-short"}
        failure.mistake = failure.mistake or known.get(tuple(_shapes(trial))) or _overrun(failure)  # type: ignore[arg-type]
        raise


def _overrun(failure: Failure) -> str | None:
    pattern = r"equal size|out of bounds|index \d+ is out|expected sequence of length|must match the existing size"
    return "start-too-large" if failure.crash and re.search(pattern, failure.crash.error) else None


@check(windows)
def every_window(trial: Trial) -> None:
    """any window can come up, even when only one fits"""
    try:
        # 240 draws miss one of 5 windows less than once in 10^22 runs.
        starts = set(_draw(trial, 9, 4, 4, calls=60).flatten().tolist())
    except Failure as failure:
        failure.mistake = failure.mistake or _overrun(failure)
        raise
    if len(starts) < 5:
        _fresh_draws(trial)
        known = {(0, 1, 2, 3): "last-window-missed", (1, 2, 3, 4): "first-window-missed", (0, 4): "aligned-windows"}
        message = f"In 240 draws from 9 ids with a context of 4, windows start only at {sorted(starts)}, of 0 to 4."
        raise Failure(message, known.get(tuple(sorted(starts))))
    try:
        _draw(trial, 7, 3, 6, calls=1)
    except Failure as failure:
        too_few = _shapes(trial) == [(1, 6), (1, 6)] or re.search("larger (than|sample)", str(failure))
        failure.mistake = "windows-without-replacement" if too_few else None
        raise


def _fresh_draws(trial: Trial) -> None:
    starts = _draw(trial, 5000, 8, 4, calls=3)
    shown = f"Windows start at {starts[0].tolist()} in one call, and at {starts[1].tolist()} in the next."
    if (starts.diff() == 0).all():
        raise Failure(shown, "one-window-repeated")
    if (starts.diff(n=2) == 0).all():
        raise Failure(shown, "windows-in-sequence")
    if (starts == starts[0]).all():
        raise Failure(shown, "same-batch-every-time")


@check(every_window)
def randomness(trial: Trial) -> None:
    """every row of every call is a fresh draw"""
    _fresh_draws(trial)
    starts = _draw(trial, 5000, 100, 2, calls=1)
    if starts.max() < 2500 or starts.min() > 2500:  # once in 10^30 runs by chance
        raise Failure(f"100 windows from 5000 ids all start between {int(starts.min())} and {int(starts.max())}.")
