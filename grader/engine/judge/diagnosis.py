"""Names a mistake when the solution with that mistake in it behaves as the answer did. It never guesses."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from gptkata.grader.engine.catalogue import Edits, Mistake, apply_edits, mistakes_of, nameable_in
from gptkata.grader.engine.judge.crashes import Crash
from gptkata.grader.engine.judge.likeness import difference, distance, first_tensor
from gptkata.grader.engine.judge.reference import outcome_of
from gptkata.grader.engine.judge.trial import Failure, Record, Trial

DEFAULT_PAIRS = 600


@dataclass(frozen=True, eq=False)
class Suspect:
    """A right source with one or two mistakes planted in it."""

    mistakes: tuple[Mistake, ...]
    edits: Edits
    source: str


def _plant(source: str, mistakes: tuple[Mistake, ...], edits: Edits) -> Suspect | None:
    try:
        return Suspect(mistakes, edits, apply_edits(source, edits))
    except ValueError:  # it rewrites text that the other mistake, or the convention, has already rewritten
        return None


def _deviates(record: Record) -> bool:
    return bool(difference(record.got, record.expected, record.tolerance))


def _is_telling(value: Any) -> bool:
    """Too many mistakes give nothing but NaN for that to point at one."""
    tensor = first_tensor(value)
    return tensor is None or not tensor.isnan().all()


def _same_sizes(one: Crash, other: Crash) -> bool:
    """Whether two errors say the same about the same sizes. Errors that name no sizes have too many causes."""
    words, other_words = (sorted(re.findall(r"\w+", crash.error)) for crash in (one, other))
    return words == other_words and sum(map(str.isdigit, words)) >= 2


class _Inquiry:
    def __init__(self, trial: Trial, clues: list[Record]) -> None:
        self.trial, self.kata, self.conventions = trial, trial.kata, trial.conventions
        self.already_named = trial.named
        self.is_cheap = "pairs" not in self.kata.about  # a kata whose calls are slow sets a lower number
        self.clues, self.key = clues, clues[0]
        # A suspect must also get right whatever the answer got right.
        targets = {clue.call.target for clue in clues}
        self.right = [record for record in trial.history if record.evidence and not _deviates(record)]
        self.others = [*clues[1:], *(record for record in self.right if record.call.target in targets)]
        self.on_key: dict[Suspect, Any] = {}

    def _reproduces(self, suspect: Suspect, outcome: Any, record: Record) -> bool:
        if not isinstance(record.got, Crash):
            # No rounding has moved a count, so a suspect that gives it as a float must give it exactly.
            is_a_count = type(record.got) is type(record.expected) is int and isinstance(outcome, float)
            return not difference(record.got, outcome, 0 if is_a_count else record.tolerance)
        if not isinstance(outcome, Crash):
            return False
        if record is not self.key:
            return True  # how a crash is worded depends on style, so one match of words is all that is asked
        patterns = [mistake.crash for mistake in suspect.mistakes if mistake.crash]
        return _same_sizes(outcome, record.got) or any(re.search(pattern, record.got.error) for pattern in patterns)

    def _outcome(self, suspect: Suspect, record: Record) -> Any:
        return outcome_of(self.kata, suspect.source, record.call, record.probe)

    def fits(self, suspect: Suspect) -> bool:
        self.on_key[suspect] = self._outcome(suspect, self.key)
        return self._reproduces(suspect, self.on_key[suspect], self.key) and all(
            self._reproduces(suspect, self._outcome(suspect, record), record) for record in self.others
        )

    def _is_already_named(self, suspect: Suspect) -> bool:
        """One mistake that explains two checks is likelier than two mistakes."""
        return self.already_named.issuperset(mistake.id for mistake in suspect.mistakes)

    def _crashes_alike(self, suspect: Suspect) -> bool:
        return isinstance(self.key.got, Crash) and _same_sizes(self.on_key[suspect], self.key.got)

    def _spares_other_parts(self, suspect: Suspect) -> bool:
        """Only a tie-breaker, since an answer may repeat a function's work, wrongly, and not call it."""
        return all(self._reproduces(suspect, self._outcome(suspect, record), record) for record in self.right)

    def singles(self, source: str) -> list[Suspect]:
        # A mistake known by its error text is left out: it may do anything, such as call a forbidden layer.
        mistakes = [mistake for mistake in mistakes_of(self.kata).values() if not mistake.error]
        return [s for mistake in mistakes for form in mistake.forms if (s := _plant(source, (mistake,), form))]

    def _has_effect(self, single: Suspect) -> bool:
        """One of two mistakes may show only in some of the calls that went wrong."""
        if isinstance(self.on_key[single], Crash):
            return False
        later = ((self._outcome(single, clue), clue) for clue in self.clues[1:])
        outcomes = itertools.chain([(self.on_key[single], self.key)], later)
        return any(difference(outcome, clue.expected, clue.tolerance) for outcome, clue in outcomes)

    def fitting_pairs(self, source: str, singles: list[Suspect]) -> list[Suspect]:
        """Try the likeliest pairs. Once one fits, try its rivals, which may show half of it to be a coincidence."""
        active = list(filter(self._has_effect, singles))
        active.sort(key=lambda single: distance(self.key.got, self.on_key[single]))
        couples = [pair for pair in itertools.combinations(active, 2) if _family(pair[0]) != _family(pair[1])]

        def planted(pairs: Iterable[tuple[Suspect, Suspect]]) -> Iterator[Suspect]:
            for one, other in pairs:
                if both := _plant(source, (*one.mistakes, *other.mistakes), [*one.edits, *other.edits]):
                    yield both

        likeliest = itertools.islice(planted(couples), self.kata.about.get("pairs", DEFAULT_PAIRS))
        found = next(filter(self.fits, likeliest), None)
        if not found:
            return []
        families = {mistake.family or mistake.id for mistake in found.mistakes}

        def is_rival(pair: tuple[Suspect, Suspect]) -> bool:
            shares_one = any(single.mistakes[0] in found.mistakes for single in pair)
            return self.is_cheap or (shares_one and families.issuperset(map(_family, pair)))

        return [found, *filter(self.fits, planted(filter(is_rival, couples)))]

    def culprits(self, try_pairs: bool) -> list[Mistake]:
        singles = {source: self.singles(source) for source in self.conventions}
        fitting = next(filter(None, (list(filter(self.fits, group)) for group in singles.values())), [])
        if not fitting and try_pairs and not isinstance(self.key.got, Crash) and not self.trial.pairs_failed:
            source = self.conventions[0]
            fitting = self.fitting_pairs(source, singles[source])
            self.trial.pairs_failed = not fitting
        for tie_breaker in (self._is_already_named, self._crashes_alike, self._spares_other_parts):
            if len({frozenset(suspect.mistakes) for suspect in fitting}) > 1:
                fitting = list(filter(tie_breaker, fitting)) or fitting
        # Where several explanations fit, name only what all of them share.
        return [m for m in fitting[0].mistakes if all(m in other.mistakes for other in fitting)] if fitting else []


def _family(single: Suspect) -> str:
    return single.mistakes[0].family or single.mistakes[0].id


def known_by_error(trial: Trial, crash: Crash) -> list[Mistake]:
    return [m for m in nameable_in(trial.kata).values() if m.error and re.search(m.error, crash.error)][:1]


def diagnose(trial: Trial, failure: Failure) -> list[Mistake]:
    """The mistakes behind the current check's failure."""
    if failure.crash and ((known := known_by_error(trial, failure.crash)) or failure.crash.status != "fail"):
        return known
    if failure.record and failure.record.got is None:
        return known_by_error(trial, Crash("Returned None"))
    clues = [record for record in trial.records if record.evidence and _deviates(record)]
    clues.sort(key=lambda record: (isinstance(record.got, Crash), not _is_telling(record.got)))
    telling = any(_is_telling(clue.got) for clue in clues)
    found = _Inquiry(trial, clues).culprits(try_pairs=not failure.mistake) if telling else []
    return found or ([nameable_in(trial.kata)[failure.mistake]] if failure.mistake else [])
