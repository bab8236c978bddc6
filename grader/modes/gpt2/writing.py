"""GPT-2 as a source of text for `gptkata sample`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

lazy from tokenizers import Tokenizer

from gptkata.grader.modes.gpt2 import LOADER, source
from gptkata.grader.modes.training.ownership import MODEL_STEPS, decide
from gptkata.grader.modes.training.trained import Source
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.training import Owners
lazy from gptkata.grader.modes.gpt2 import checkpoint, loading
lazy from gptkata.grader.modes.training import hardware, parts
lazy from gptkata.grader.modes.training.sampling import Writer

END_OF_TEXT = "<|endoftext|>"  # GPT-2 saw it before each document, so it stands in for an empty prompt
USUAL_LENGTH = 40


def _tokenizer(weights: Path) -> Tokenizer:
    source.require_extra("tokenizers", "Sampling from GPT-2")
    path = source.file_in(weights, source.TOKENIZER)
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing more specific
        raise UsageProblem(f"{path} is not a tokenizer: {error}.") from None


def _encode(tokenizer: Tokenizer, text: str) -> list[int]:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageProblem("The prompt holds bytes that are not text in this terminal's encoding.") from None
    ids: list[int] = tokenizer.encode(text, add_special_tokens=False).ids
    return ids


@contextmanager
def opened(weights: Path | None, folder: Path, device_name: str) -> Iterator[Source]:
    weights = weights or source.downloaded()
    tokenizer = _tokenizer(weights)
    ownership = decide(folder, (*MODEL_STEPS, "step8", LOADER))

    device, stored = hardware.find_device(device_name), checkpoint.read(weights)
    sizes, description = stored.sizes, f"GPT-2, {stored.parameters:,} parameters"
    if (known := tokenizer.get_vocab_size()) > sizes.vocab:
        raise UsageProblem(f"In {weights}, the tokenizer has {known:,} tokens and the model only {sizes.vocab:,}.")

    notes, has_loader = ownership.notes(), LOADER in ownership.passing
    if not has_loader:  # the kit's loader knows only the kit's attribute names
        ownership.passing -= set(MODEL_STEPS)
        start = "" if LOADER in ownership.failing else f" Begin with `gptkata add {LOADER}`."
        notes.append(f"GPT-2 runs on your own model once {LOADER} passes.{start}")
    loader: Owners = {"loader": "yours" if has_loader else "kit"}
    with parts.loaded(ownership) as loaded:
        model = loading.load(stored, loaded if has_loader else parts.Parts())
        del stored  # so that the weights are not in memory twice
        placed, encode, end = (
            hardware.Placed(model, device),
            partial(_encode, tokenizer),
            tokenizer.token_to_id(END_OF_TEXT),
        )
        writer = Writer(placed, sizes.context, encode, tokenizer.decode, END_OF_TEXT, loaded, end)
        yield Source(writer, description, USUAL_LENGTH, ownership.owners((*MODEL_STEPS, "step8")) | loader, notes)
