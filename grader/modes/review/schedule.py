"""Works out what is due by replaying the workspace's history through FSRS, so there is no second record to keep."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from fsrs import Card, Rating, Scheduler

from gptkata.grader.modes.interview.oral import bank, replies
from gptkata.grader.modes.practice.history import History
from gptkata.grader.modes.review import drills

Kind = Literal["question", "drill"]

# Steps of minutes suit flash cards, not a command that is run once a day. Fuzz would make each replay differ.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


@dataclass
class Item:
    kind: Kind
    id: str  # of the question, or of the mistake
    step: str
    due: float
    waits: bool  # a drill is nearly the step's solution, so it waits until the learner has written their own

    def is_due(self, now: float) -> bool:
        return self.due <= now and not self.waits


@dataclass
class _Attempt:
    at: float
    kind: Kind
    id: str
    step: str
    rating: Rating
    source: Literal["review", "practice", "elsewhere"]


def _answers(history: History) -> Iterator[_Attempt]:
    for event in history.events(replies.EVENT):
        name, score = event.details["question"], event.details["score"]
        if bank.find(name):  # a later kit may have dropped it
            rating = Rating.Again if replies.is_missed(score) else Rating.Good if score == 1 else Rating.Hard
            in_review = event.details["in_review"]
            yield _Attempt(
                event.details["at"], "question", name, event.kata, rating, "review" if in_review else "elsewhere"
            )


def _mistakes(history: History) -> Iterator[_Attempt]:
    seen = set()
    for kind in ("check", "interview-mistakes"):
        for event in history.events(kind):
            for name in event.details["mistakes"]:
                occasion = (name, event.details.get("digest", event.time))  # the same file checked again is no lapse
                if occasion not in seen and (kata := drills.home_of(name)):
                    seen.add(occasion)
                    yield _Attempt(
                        event.time, "drill", name, kata.id, Rating.Again, "practice" if kind == "check" else "elsewhere"
                    )


def _finished_drills(history: History) -> Iterator[_Attempt]:
    ratings = {"fixed": Rating.Good, "fixed-with-help": Rating.Hard, "given-up": Rating.Again}
    for event in history.events(drills.EVENT):
        name, rating = event.details["mistake"], ratings.get(event.details["what"])
        if rating and drills.home_of(name):
            yield _Attempt(event.details["at"], "drill", name, event.kata, rating, "review")


def items(folder: Path) -> list[Item]:
    """Everything that was ever missed, soonest first. A miss outside a review is due at once."""
    history = History(folder)
    attempts = sorted([*_answers(history), *_mistakes(history), *_finished_drills(history)], key=lambda each: each.at)
    written = {event.kata for event in history.events("check") if event.details["status"] == "pass"}
    cards: dict[tuple[Kind, str], Card] = {}
    found: dict[tuple[Kind, str], Item] = {}
    unreviewed: set[tuple[Kind, str]] = set()
    for attempt in attempts:
        key, is_miss = (attempt.kind, attempt.id), attempt.rating == Rating.Again
        if key not in cards and not is_miss:
            continue
        is_new_miss = is_miss and attempt.source != "review"
        # Ten saves of a file with one bug in it are one lapse.
        if not (is_new_miss and key in unreviewed):
            when = datetime.fromtimestamp(attempt.at, UTC)
            cards[key], _ = _SCHEDULER.review_card(cards.get(key) or Card(len(cards), due=when), attempt.rating, when)
        unreviewed = unreviewed | {key} if is_new_miss else unreviewed - {key}
        waits = attempt.source == "practice" and attempt.step not in written and (key not in found or found[key].waits)
        due = attempt.at if is_new_miss else cards[key].due.timestamp()
        found[key] = Item(attempt.kind, attempt.id, attempt.step, due, waits)
    return sorted(found.values(), key=lambda item: item.due)
