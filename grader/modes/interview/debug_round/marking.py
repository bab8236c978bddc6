"""Decides which bugs a candidate fixed, and what they broke."""

from dataclasses import dataclass, field
from functools import cache

from gptkata.grader.engine.submission import MAX_FILE_BYTES, Submission
from gptkata.grader.modes.interview.debug_round.harness import DoesNotLoad, Fault, Plan, faults_of
from gptkata.grader.modes.interview.debug_round.outline import Outline
from gptkata.grader.modes.interview.debug_round.planting import Round
from gptkata.grader.modes.interview.debug_round.program import FILE, parts
from gptkata.grader.modes.practice.checking import Grade


@dataclass
class Marking:
    fixed: list[str]
    missed: list[str]
    broken: list[str] = field(default_factory=list)  # what the candidate broke, as clauses with no full stop
    problem: str = ""  # why the file could not be run
    crashes: list[str] = field(default_factory=list)  # with no diagnosis, so they can be shown while the clock runs
    made: list[tuple[str, str]] = field(default_factory=list)  # the part and id of each named mistake in `broken`


def _outline(source: bytes) -> Outline:
    if len(source) > MAX_FILE_BYTES:
        raise DoesNotLoad(f"{FILE} is larger than the limit of {MAX_FILE_BYTES // 1024} KB for a source file.")
    if obstacle := Submission({FILE: source}).obstacle(FILE):
        raise DoesNotLoad(obstacle)
    try:
        return Outline(source)
    except SyntaxError as error:
        place = f", line {error.lineno}" if error.lineno else ""
        raise DoesNotLoad(f"{FILE}{place}: {type(error).__name__}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise DoesNotLoad(f"Python can't read {FILE}: {error}") from None


class _Marker:
    def __init__(self, round: Round, source: bytes, grade: Grade, seed: int) -> None:
        self.source, self.grade, self.seed = source, grade, seed
        self.given, self.now = Outline(round.source.encode()), _outline(source)
        self.bug_in = {bug.part: bug.id for bug in round.bugs}
        self.changed = {part for part in parts() if self.now.fingerprint(part) != self.given.fingerprint(part)}
        self.helpers = cache(self.now.helpers)
        self.callers = {part: [other for other in parts() if part in self.given.helpers(other)] for part in parts()}

        # A part whose code is as it was given behaves as it did, so only the others are run.
        self.faults = {part: Fault("it is unchanged") for part in self.bug_in if part not in self.changed}
        gone = [part for part in parts() if not self.now.defines(part)]
        self.faults |= {part: Fault("it is gone", crash=f"{FILE} no longer defines `{part}`.") for part in gone}
        to_run = self.changed.difference(gone)
        if not to_run and source != round.source.encode():
            to_run = set(sorted(parts().keys() - gone)[:1])  # to learn whether the file still loads
        self.faults |= self._run({part: set() for part in to_run})
        self._retry_on_own_helpers()

    def _run(self, plan: Plan) -> dict[str, Fault]:
        return faults_of(plan, self.source, self.grade, self.seed)

    def _beneath(self, part: str) -> set[str]:
        reached = [part]
        for name in reached:
            reached += self.helpers(name).difference(reached)
        return set(reached[1:])

    def _retry_on_own_helpers(self) -> None:
        """A fix may span a part and its helper: by giving the helper an argument, or doing its work in the caller."""
        works_on: dict[str, set[str]] = {}
        for part in parts():  # helpers come before their callers
            if part not in self.changed or self._has_only_its_own_bug(part) or not self.now.defines(part):
                continue
            sound = (self._beneath(part) & self.changed) - self.faults.keys()
            unsound = [name for name in sorted(self.helpers(part)) if name in self.faults and self.now.defines(name)]
            for own in filter(None, [sound, *(sound | {helper} for helper in unsound)]):
                again = self._run({part: own})
                if not again or self._is_planted(part, again[part]):
                    works_on[part] = own
                if part in works_on or own == sound:
                    self.faults = {name: fault for name, fault in self.faults.items() if name != part} | again
                if part in works_on:
                    break
        for helper in set[str]().union(*works_on.values()):
            if all(helper in works_on.get(user, ()) for user in parts() if helper in self.helpers(user)):
                self.faults.pop(helper, None)

    def _absorbers(self, part: str) -> list[str]:
        """The callers that now do the work of a helper that was inlined or renamed. Empty while it is still in use."""
        heirs = [heir for caller in self.callers[part] for heir in self._absorbers(caller) or [caller]]
        return [] if any(part in self._beneath(heir) for heir in heirs) else heirs

    def _is_planted(self, part: str, fault: Fault) -> bool:
        return list(fault.mistakes) == [self.bug_in.get(part)]

    def _has_only_its_own_bug(self, part: str) -> bool:
        return part not in self.faults or self._is_planted(part, self.faults[part])

    def is_fixed(self, part: str) -> bool:
        absorbers = self._absorbers(part)
        return part not in self.faults or bool(absorbers) and all(map(self._has_only_its_own_bug, absorbers))

    def marking(self) -> Marking:
        missed = [part for part in self.bug_in if not self.is_fixed(part)]
        # A bug that was carried into its caller is missed, and is not charged a second time.
        excused = {*self.bug_in, *(absorber for part in missed for absorber in self._absorbers(part))}
        in_use = {part: self.faults[part] for part in parts() if part in self.faults and not self._absorbers(part)}
        return Marking(
            fixed=[bug for part, bug in self.bug_in.items() if part not in missed],
            missed=[self.bug_in[part] for part in missed],
            broken=[self._breakage(part, fault) for part, fault in in_use.items() if part not in excused],
            made=[(part, name) for part, fault in in_use.items() if part not in excused for name in fault.mistakes],
            crashes=[fault.crash for fault in in_use.values() if fault.crash],
        )

    def _breakage(self, part: str, fault: Fault) -> str:
        if not self.now.defines(part):
            return f"`{part}` was right, and is gone"
        if fault.mistakes:
            return f"`{part}` was right, and now has a mistake: {'; '.join(fault.mistakes.values())}"
        return f"`{part}` was right, and now fails the check “{fault.check}”"


def mark(round: Round, source: bytes | None, grade: Grade, seed: int) -> Marking:
    """`source` is the candidate's file, or None if there is none."""
    try:
        if source is None:
            raise DoesNotLoad(f"{FILE} is missing from the folder.")
        return _Marker(round, source, grade, seed).marking()
    except DoesNotLoad as problem:
        return Marking([], [bug.id for bug in round.bugs], problem=str(problem))
