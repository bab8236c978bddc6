"""Deciding which of a student's files answers each step, and building the submission from them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from gptkata.grader.engine.kata import Kata, core_track
from gptkata.grader.engine.submission import LIBRARIES, Submission
from gptkata.grader.modes.classroom.intake.inventory import Inventory
from gptkata.grader.modes.classroom.intake.sources import PYTHON, Evidence, Source, mention_of, plain_stem
from gptkata.grader.results.classroom import Flag, some_of

_SET_ASIDE = re.compile(r"(?<![a-z])(old|backups?|bak|drafts?|archived?|previous|solutions|reference)(?![a-z])", re.I)
_IMPORT = re.compile(rb"^([ \t]*from[ \t]+)(\w+)(?=[ \t]+import\b)|^([ \t]*import[ \t]+)([\w., \t]+)", re.MULTILINE)


@dataclass
class Work:
    submission: Submission | None  # None when nothing can be graded
    flags: list[Flag] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # where each of the submission's files came from


def _times_set_aside(source: Source) -> int:
    return len(_SET_ASIDE.findall("/".join((*source.folder, source.name))))


def _ranked(sources: Iterable[Source], name: str, kata: Kata | None = None) -> list[Source]:
    """The candidates for the file `name`, best first. docs/submissions.md states this order."""

    def lateness(source: Source) -> list[tuple[int, str]]:
        return [(len(digits), digits) for digits in re.findall(r"[1-9][0-9]*", PYTHON.sub("", source.where))]

    def rank(source: Source) -> tuple[Any, ...]:
        evidence = source.evidence_for(kata) if kata else source.is_cell
        return (
            bool(kata and source.is_unwritten(kata)),
            _times_set_aside(source),
            evidence,
            -source.share_of(kata) if kata and evidence in (Evidence.HINT, Evidence.DEFINITIONS) else 0,
            -source.upload,
            len(source.folder),
            source.name != name,
        )

    return sorted(sorted(sources, key=lateness, reverse=True), key=rank)


class _Choice:
    def __init__(self, inventory: Inventory, katas: list[Kata]) -> None:
        self.steps = {kata.file: kata for kata in (*core_track(), *katas)}
        self.candidates: dict[str, list[Source]] = {}
        for name, kata in self.steps.items():
            if found := [source for source in inventory.sources if source.evidence_for(kata) is not None]:
                self.candidates[name] = _ranked(found, name, kata)
        answers = {name: found[0] for name, found in self.candidates.items()}
        self.modules = _renamed_modules(answers)
        homes = [folder for folder, _ in Counter(source.folder for source in answers.values()).most_common()]
        above = [home[:depth] for home in homes for depth in reversed(range(len(home)))]
        self.homes = list(dict.fromkeys(homes + above))
        self.by_place: dict[tuple[str, ...], list[Source]] = {}
        for source in inventory.sources:
            self.by_place.setdefault((*source.folder, source.stem), []).append(source)

    def fetch(self, name: str) -> bytes | None:
        if name not in self.steps and (helpers := self._helpers(name)):
            self.candidates[name] = helpers
        if name not in self.candidates:
            return None
        content = self.candidates[name][0].content
        return _IMPORT.sub(self._by_proper_name, content) if self.modules else content

    def _helpers(self, name: str) -> list[Source]:
        """Files of that name beside the steps or, failing that, in the nearest folder above them."""
        *package, file = name.split("/")
        is_library = name.split("/")[0].removesuffix(".py") in LIBRARIES
        found = []
        for home in self.homes:
            here = self.by_place.get((*home, *package, file.removesuffix(".py").lower()), [])
            if is_library:  # it only gets in the way where Python would find it
                here = [source for source in here if source.name == file and home == self.homes[0]]
            found += _ranked(here, file)
        return sorted(found, key=lambda source: -source.upload)

    def _by_proper_name(self, statement: re.Match[bytes]) -> bytes:
        """A renamed step must be imported as that step, or the kit could not lend its own where that one is wrong."""
        if statement[1]:
            return statement[1] + self.modules.get(statement[2], statement[2])

        def alias(found: re.Match[bytes]) -> bytes:
            before, module, rest = found.groups()
            if module not in self.modules:
                return found[0]
            return before + self.modules[module] + (rest or b" as " + module)

        return statement[3] + re.sub(rb"(^|,[ \t]*)(\w+)(?![\w.])([ \t]+as\b)?", alias, statement[4])

    def flags_for(self, name: str, in_use: set[Source]) -> Iterable[Flag]:
        source, *others = self.candidates[name]
        kata = self.steps.get(name)
        evidence = source.evidence_for(kata) if kata else Evidence.NAME
        if source.name != name.rpartition("/")[2]:
            sure = evidence in (Evidence.NAME, Evidence.CELL) or (evidence == Evidence.HINT and not others)
            why = " because of the names it defines" if evidence == Evidence.DEFINITIONS else ""
            yield Flag("renamed", f"{source.where} was read as {name}{why}.", not sure)
        rivals = [other for other in others if other not in in_use and not other.same_code_as(source)]
        written = [other for other in rivals if not (kata and other.is_unwritten(kata))]
        if written:
            places = some_of(other.where for other in written)
            yield Flag("ambiguous", f"More than one file could be {name}. {source.where} was graded, not {places}.")
        elif kata and rivals and not source.is_unwritten(kata) and not all(other.is_cell for other in rivals):
            doubtful = _times_set_aside(source) > _times_set_aside(rivals[0])  # such as a copy of the solutions
            yield Flag("ambiguous", f"{source.where} was graded, not the unwritten {rivals[0].where}.", doubtful)
        if source.content != source.raw and source.is_text:
            yield Flag("encoding", f"{source.where} was not saved as UTF-8, and was converted.", False)


def _renamed_modules(answers: dict[str, Source]) -> dict[bytes, bytes]:
    """The proper name of each module that was handed in under another. One that answers several steps has none."""
    modules = {name.removesuffix(".py"): PYTHON.sub("", source.name) for name, source in answers.items()}
    uses = Counter(modules.values())
    return {
        spelling.encode(): proper.encode()
        for proper, own in modules.items()
        for spelling in (own, answers[f"{proper}.py"].stem)
        if uses[own] == 1 and spelling not in modules and spelling not in LIBRARIES
    }


def _answers_left_out(inventory: Inventory, unwritten: list[Kata]) -> Iterable[Flag]:
    """A stub scores nothing, so a person must hear of anything beside it that may be the answer."""
    for kata in unwritten:
        places = [cells.where for cells in inventory.plain_cells if cells.share_of(kata)]
        places += [path for path in inventory.others if mention_of(kata).search(plain_stem(path.rpartition("/")[2]))]
        if places:
            yield Flag(
                "untouched", f"{kata.file} is unwritten. Its answer may be in {some_of(places)}, which was not graded."
            )


def choose(inventory: Inventory, katas: list[Kata]) -> Work:
    choice = _Choice(inventory, katas)
    submission = Submission.collect(choice.fetch, katas)
    chosen = {name: choice.candidates[name][0] for name in sorted({*submission.files, *submission.problems})}
    in_use = set(chosen.values())
    flags = [*inventory.flags, *(flag for name in chosen for flag in choice.flags_for(name, in_use))]
    flags += [Flag("unreadable", problem) for problem in submission.problems.values()]
    garbled = [name for name in submission.files if not chosen[name].is_text]
    flags += [Flag("unreadable", f"{chosen[name].where} is not a plain text file.") for name in garbled]

    if missing := [kata.file for kata in katas if kata.file not in chosen]:
        known = {source for found in choice.candidates.values() for source in found}
        seen = [source.where for source in inventory.sources if source not in known] + inventory.others
        text = f"Not found: {some_of(missing)}." if len(missing) < len(katas) else "No assigned file was found."
        if seen or not flags or len(missing) < len(katas):
            flags.append(Flag("missing", text + (f" Handed in but not recognised: {some_of(seen)}." if seen else "")))
    readable = [kata for kata in katas if kata.file in submission.files and kata.file not in garbled]
    if not readable:
        if not any(flag.needs_attention for flag in flags):
            flags.append(Flag("missing", "No assigned file was found."))
        return Work(None, flags)
    unwritten = [kata for kata in readable if chosen[kata.file].is_unwritten(kata)]
    if unwritten == readable:
        flags.append(Flag("untouched", "Every step handed in is empty or still the stub."))
    flags += _answers_left_out(inventory, unwritten)
    return Work(submission, flags, {name: source.where for name, source in chosen.items()})
