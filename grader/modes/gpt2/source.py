"""Where GPT-2's files come from: the Hugging Face Hub when that is asked for, its local cache, or a folder."""

from importlib.util import find_spec
from pathlib import Path

lazy import huggingface_hub as hub

from gptkata.grader.results import UsageProblem

REPOSITORY = "openai-community/gpt2"
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
FILES = (CONFIG, TOKENIZER, WEIGHTS)


def require_extra(module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise UsageProblem(
            f"{purpose} needs {module}, which is in the optional extra gpt2. "
            "In gptkata's own folder, run: pip install '.[gpt2]'"
        )


def download() -> Path:
    """Fetch whichever files the cache lacks, each with a progress bar, and return their folder."""
    require_extra("huggingface_hub", "Downloading GPT-2")
    try:
        paths = [hub.hf_hub_download(REPOSITORY, name) for name in FILES]
    except Exception as error:  # its HTTP library, and so the type of a network error, depends on its version
        cause = error.__cause__ or error
        raise UsageProblem(
            f"{REPOSITORY} could not be downloaded: {str(cause).strip() or type(cause).__name__}\n"
            f"Try again, or put its {CONFIG}, {TOKENIZER} and {WEIGHTS} in a folder and name that with --weights."
        ) from None
    return Path(paths[-1]).parent


def downloaded() -> Path:
    """The folder of an earlier download. This never uses the network."""
    require_extra("huggingface_hub", "Finding GPT-2 without --weights")
    paths = [path for name in FILES if isinstance(path := hub.try_to_load_from_cache(REPOSITORY, name), str)]
    if len(paths) < len(FILES):
        raise UsageProblem(
            "GPT-2 is not on this computer yet. `gptkata gpt2 --download` fetches its 548 MB, "
            "and --weights FOLDER uses a copy that you have."
        )
    return Path(paths[-1]).parent


def file_in(folder: Path, name: str) -> Path:
    if not (folder / name).is_file():
        raise UsageProblem(f"{folder} has no {name}. The folder needs that file as it is in {REPOSITORY}.")
    return folder / name
