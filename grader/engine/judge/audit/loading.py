"""Has the worker build the model, and says what it chose or why it could not."""

from typing import Any

from gptkata.grader.engine.judge.audit.inquiry import Crashed, Inquiry
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.engine.worker.audit.building import MAX_PARAMETERS


def _listed(names: Any) -> str:
    return ", ".join(list(names)[:8])


def _no_model(inquiry: Inquiry, found: dict[str, Any]) -> tuple[str, str]:
    """What is wrong, and which flag would help."""
    file, classes = inquiry.order.file, found["modules"]
    if inquiry.order.model:
        return (
            f"{file} has no class called {inquiry.order.model}. Its nn.Module classes: {_listed(classes) or 'none'}.",
            "",
        )
    if classes:
        return (
            f"None of the nn.Module classes in {file} looks like a language model, with a token table: "
            f"{_listed(classes)}.",
            f"If one takes token ids, name it, as in --model {classes[-1]}",
        )
    return (
        f"{file} defines no PyTorch model: it has no subclass of nn.Module, and imports none from a file near it.",
        'If a function makes the model, give the call, as in --build "make_model()"',
    )


def _not_built(inquiry: Inquiry, found: dict[str, Any]) -> tuple[str, str]:
    failure = found["failure"]
    kind, text, call = failure["type"], failure["text"], failure["call"]
    advice = f'To build it your way, give the call, as in --build "{failure["example"]}"'
    if others := [name for name in found["candidates"] if name not in failure["parts"]]:
        advice += f"\nFor another class, add --model {others[0]}"
    if kind == "TooBig":
        limit = f"{MAX_PARAMETERS // 10**6} million parameters"
        return f"{call} is too large to audit, and its sizes could not be shrunk to under {limit}.", advice
    if kind == "CannotGuess":
        return f"{call} needs a value for `{text}`, which the file does not give.", advice
    if kind == "NotALanguageModel":
        return f"{call} can't be audited. {text}", advice
    crash = Crash.from_exception(failure)
    if kind == "NeedsPackage":
        crash.cause = f"The model uses `{text.lstrip('.')}`, which is neither installed nor in a file near it."
    elif kind in ("FileNotFoundError", "PermissionError", "URLError"):
        crash.cause = f"The model depends on a data file or a download, and an audit has neither: {crash.error}"
    elif failure["missed"]:
        missed = _listed(dict.fromkeys(name.lstrip(".") for name in failure["missed"]))
        crash.cause += f"\nThese are neither installed nor in a file near it, which may be the cause: {missed}."
    during = f"while building {call}" if failure["during"] == "constructor" else f"when {call} was given token ids"
    return inquiry.describe(crash, during), advice


def _choices(found: dict[str, Any]) -> list[str]:
    choices = []
    if found["changes"]:
        choices.append(f"Shrunk: {_listed(f'{name} {old} → {new}' for name, (old, new) in found['changes'].items())}.")
    if found["guesses"]:
        choices.append(f"Guessed: {_listed(f'{name}={value!r}' for name, value in found['guesses'].items())}.")
    if failure := found["own call failed"]:
        choices.append(f"The file's own call failed ({Crash.from_exception(failure).error}), so this one is guessed.")
    if found["convention"]["mask"]:
        choices.append(f"The model leaves `{found['mask name']}` to its caller, so it was given one.")
    if found["convention"]["time_first"]:
        choices.append("It takes ids as (T, B), so it was given them that way.")
    for name, failure in found["passed over"]:
        choices.append(f"{name} could not be run ({Crash.from_exception(failure).error}). See why with --model {name}")
    if found["others"]:
        choices.append(f"Also here: {_listed(found['others'])}. For that, add --model {found['others'][0]}")
    return choices


def load(inquiry: Inquiry, cpu_seconds: float) -> None:
    order, audit = inquiry.order, inquiry.audit
    sources = {name: source.decode() for name, source in inquiry.files.items()}
    arguments = (sources, order.file, order.imports, order.model, order.build, inquiry.seed)
    try:
        found = inquiry.ask(probes.load, *arguments, cpu_seconds=cpu_seconds)
    except Crashed as crashed:
        audit.problem = inquiry.describe(crashed.crash, "while building the model")
        return
    if "class" in found:
        inquiry.model = found
        audit.model, audit.built_as, audit.choices = found["class"], found["call"], _choices(found)
    else:
        problem, advice = _not_built(inquiry, found) if "failure" in found else _no_model(inquiry, found)
        audit.problem = f"{problem}\n{advice * order.takes_flags}".rstrip()
