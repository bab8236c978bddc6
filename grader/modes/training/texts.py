"""The texts to train on, read a piece at a time. No torch."""

import ast
import hashlib
import re
import sysconfig
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gptkata.grader.modes.saved_text import encoding_of
from gptkata.grader.modes.training.presets import Level, Plan
from gptkata.grader.results import UsageProblem

MAX_TEXT_MB = 256
MAX_SYMBOLS = 60_000
MAX_WORD_LENGTH = 1000
PIECE_LENGTH = 1 << 18
PHRASE = "attention is all you need. "
ALPHABET = "\n" + "".join(char for char in map(chr, range(32, 127)) if char not in "^~")
MODULES = """argparse calendar collections configparser contextlib dataclasses enum functools heapq inspect os pickle
    random shutil socket subprocess tempfile textwrap threading traceback""".split()
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19]")  # control characters that not even an old text file or a log has


@dataclass
class Text:
    name: str
    pieces: Callable[[], Iterable[str]]
    symbols: list[str]  # distinct and sorted
    length: int  # in symbols
    opening: str
    digest: str  # of the characters, and so the same in every encoding


def symbols_in(text: str, level: Level) -> str | list[str]:
    return text.lower().split() if level == "word" else text


def joined(symbols: Iterable[str], level: Level) -> str:
    return (" " if level == "word" else "").join(symbols)


def normalised(text: str) -> str:
    """An accented letter is one symbol, however it was typed."""
    return unicodedata.normalize("NFC", text)


def docstrings() -> str:
    """From the source files, so that nothing is imported and `python -OO` makes no difference."""
    library = Path(sysconfig.get_path("stdlib"))
    found = []
    for name in MODULES:
        path = library / name / "__init__.py" if (library / name).is_dir() else library / f"{name}.py"
        if not path.is_file():
            raise UsageProblem(f"This Python has no {path} to take docstrings from. Give a text with --text.")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)) and (docstring := ast.get_docstring(node)):
                found.append(f"{docstring}\n\n")
    return re.sub(f"[^{re.escape(ALPHABET)}]", "", "".join(found))


def sentences() -> str:
    return Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8")


def _not_text(path: Path) -> UsageProblem:
    return UsageProblem(f"{path} looks binary. Give a plain text, saved as UTF-8, UTF-16 or Windows-1252.")


def _pieces_of(path: Path, encoding: str) -> Iterator[str]:
    """Each ends on white space where it can, so that no word is cut in two."""
    try:
        with path.open(encoding=encoding) as file:
            while piece := file.read(PIECE_LENGTH):
                for _ in range(MAX_WORD_LENGTH):
                    if piece[-1].isspace() or not (more := file.read(1)):
                        break
                    piece += more
                if _BINARY.search(piece):
                    raise _not_text(path)
                yield normalised(piece.replace("\ufeff", ""))
    except UnicodeError:
        raise UsageProblem(
            f"{path} begins as {encoding}, but is cut short or goes on in another. Save all of it as UTF-8."
        ) from None


def _survey(name: str, pieces: Callable[[], Iterable[str]], level: Level, alphabet: str = "") -> Text:
    seen, length, opening, digest = set(alphabet), 0, "", hashlib.sha256()
    for piece in pieces():
        symbols = symbols_in(piece, level)
        seen.update(symbols)
        length += len(symbols)
        opening = opening or "".join(piece.split(maxsplit=1)[:1])
        digest.update(piece.encode())
        if len(seen) > MAX_SYMBOLS:
            raise UsageProblem(f"{name} has more distinct {level}s than the limit of {MAX_SYMBOLS:,}.")
    if not opening:
        raise UsageProblem(f"{name} is empty{', apart from white space' * bool(length)}.")
    if max(map(len, seen)) > MAX_WORD_LENGTH:
        raise UsageProblem(f"{name} has a word of more than {MAX_WORD_LENGTH:,} letters. Use --preset docs for it.")
    return Text(name, pieces, sorted(seen), length, opening if level == "word" else opening[:12], digest.hexdigest())


def _from_file(path: Path, level: Level) -> Text:
    if not path.is_file():
        raise UsageProblem(f"There is no ordinary file at {path} to read the text from. Name one with --text.")
    if (megabytes := path.stat().st_size / 2**20) > MAX_TEXT_MB:
        raise UsageProblem(f"{path} is {megabytes:,.1f} MB, past the limit of {MAX_TEXT_MB} MB for a text.")
    with path.open("rb") as file:  # too large to hold, so it goes by its first stretch that is not plain ASCII
        stretches = iter(partial(file.read, PIECE_LENGTH), b"")
        encoding = encoding_of(next((each for each in stretches if not each.isascii() or b"\0" in each), b""))
    if encoding is None:
        raise _not_text(path)
    return _survey(path.name, partial(_pieces_of, path, encoding), level)


def _built_in(plan: Plan) -> Text:
    if plan.preset == "docs":
        name, content, alphabet = "docstrings of the standard library", docstrings(), ALPHABET
    elif plan.preset == "phrase":
        name, content, alphabet = f"“{PHRASE.strip()}” 12 times", PHRASE * 12, ""
    else:
        name, content, alphabet = "fifteen sentences", sentences(), ""
    text = _survey(name, lambda: [content], plan.level, alphabet)
    text.opening = plan.opening
    return text


def text_for(plan: Plan) -> Text:
    text = _from_file(Path(plan.text_file), plan.level) if plan.text_file else _built_in(plan)
    if text.length <= plan.shape.context:
        raise UsageProblem(
            f"The text ({text.name}) is too short: it has {text.length} of the {plan.shape.context + 1} {plan.level}s"
            f" that a context of {plan.shape.context} needs. Give a longer text, or a smaller --context."
        )
    return text
