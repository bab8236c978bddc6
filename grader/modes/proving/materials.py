"""What a kata needs besides right verdicts. Each function's docstring is its line in the report."""

import ast
import doctest
import pkgutil
from collections.abc import Callable, Iterator

lazy import torch

from gptkata.grader.engine.catalogue import mistakes_of
from gptkata.grader.engine.form import require_well_formed, text_of
from gptkata.grader.engine.kata import GROUPS, Kata, all_katas, read_toml
from gptkata.grader.modes.interview.oral import Question, bank, is_right
from gptkata.grader.modes.proving.cases import KITS_ANSWERS, other_answers
from gptkata.grader.results import UsageProblem
lazy from gptkata.grader.engine.judge.reference import solution_module
lazy from gptkata.grader.engine.worker import forbid

HINTS, LEAST_MISTAKES, LEAST_QUESTIONS = 3, 4, 2
LESSON_LINES, LESSON_COLUMNS = 22, 79
_DRAWS_OF_A_QUESTION = 20


def form(kata: Kata) -> Iterator[str]:
    """its files are well formed, with a budget, a group and a difficulty"""
    try:
        require_well_formed(kata)
    except UsageProblem as problem:
        yield str(problem)
    else:
        if not kata.is_private and kata.about["group"] not in GROUPS:
            yield f"kata.toml: the kit's groups are {', '.join(GROUPS)}."


def examples(kata: Kata) -> Iterator[str]:
    """the stub's examples hold for the solution"""
    stub = ast.parse(kata.stub.read_bytes())
    parts = [node for node in ast.walk(stub) if isinstance(node, ast.ClassDef | ast.FunctionDef)]
    text = "\n\n".join(ast.get_docstring(node) or "" for node in (stub, *sorted(parts, key=lambda node: node.lineno)))
    try:
        test = doctest.DocTestParser().get_doctest(text, vars(solution_module(kata)), kata.id, None, 0)
    except Exception as error:
        yield f"The examples in {kata.stub.name} could not be run: {type(error).__name__}: {error}"
        return
    if not test.examples:
        yield f"{kata.stub.name} has no `>>>` example in a docstring."
    reports: list[str] = []
    doctest.DocTestRunner(verbose=False).run(test, out=reports.append)
    yield from (f"{kata.stub.name}: {report[report.index('Failed example') :]}" for report in reports)


def prohibitions(kata: Kata) -> Iterator[str]:
    """whatever it forbids exists"""
    for name in kata.about.get("forbidden", []):
        try:
            if name.startswith("aten::"):
                getattr(torch.ops.aten, name.removeprefix("aten::").partition(".")[0])
            elif name not in forbid.GROUPS:
                pkgutil.resolve_name(name)
        except AttributeError, ImportError, ValueError:
            yield f"kata.toml: there is no {name!r} to forbid."


def hints(kata: Kata) -> Iterator[str]:
    """each function and class has three hints"""
    counts = {part: len(entry["hints"]) for part, entry in read_toml(kata.folder / "hints.toml").items()}
    for part in kata.parts():
        if (count := counts.pop(part, 0)) != HINTS:
            yield f"hints.toml: [{part}] needs {HINTS} hints, and has {count}."
    yield from (f"hints.toml: the stub has no function or class called {part!r}." for part in counts)


def lesson(kata: Kata) -> Iterator[str]:
    """the lesson fits one screen"""
    lines = text_of(kata.folder / "lesson.md").rstrip().splitlines()
    if not 1 <= len(lines) <= LESSON_LINES:
        yield f"lesson.md needs from 1 to {LESSON_LINES} lines, and has {len(lines)}."
    for number, line in enumerate(lines, 1):
        if len(line) > LESSON_COLUMNS:
            yield f"lesson.md: line {number} is longer than {LESSON_COLUMNS} characters."


def _can_be_marked(question: Question) -> bool:
    if question.kind == "open":
        return 2 <= len(question.points) <= 9
    spellings = question.answer.split(" = ") if question.kind == "shape" else [question.answer]
    are_distinct = len(set(question.choices)) == len(question.choices)
    return are_distinct and all(is_right(question, spelling) for spelling in spellings)


def questions(kata: Kata) -> Iterator[str]:
    """it has two questions or more, and each accepts its own answer"""
    entries = bank.entries_of(kata)
    if len(entries) < LEAST_QUESTIONS:
        yield f"questions.toml needs at least {LEAST_QUESTIONS} questions, and has {len(entries)}."
    for entry in entries:
        place = f"questions.toml, in [{entry.section}.{entry.id.partition('/')[2]}]"
        if sum(other.id == entry.id for other in entries) > 1:
            yield f"{place}: a question in another section has the same name."
        try:
            if not all(_can_be_marked(bank.build(entry.id, seed)) for seed in range(_DRAWS_OF_A_QUESTION)):
                need = "2 to 9 points" if entry.section == "open" else "one answer, which is marked right when typed"
                yield f"{place}: it needs {need}."
        except KeyError as error:
            yield f"{place}: mistakes.toml has no {error}."
        except (ValueError, IndexError) as error:
            yield f"{place}: it can't be asked: {error}."


def catalogue(kata: Kata) -> Iterator[str]:
    """it has four mistakes or more, with ids that no other exercise uses"""
    if (count := len(mistakes_of(kata))) < LEAST_MISTAKES:
        yield f"mistakes.toml needs at least {LEAST_MISTAKES} mistakes, and has {count}."
    for other in all_katas():
        for name in mistakes_of(kata):
            if other != kata and name in mistakes_of(other):
                yield f"mistakes.toml: {other.id} has a mistake called {name!r} too."


def second_opinion(kata: Kata) -> Iterator[str]:
    """it has a right answer that is written differently"""
    solution = text_of(kata.solution).split()
    if not any(path.read_bytes().decode("utf-8-sig", "replace").split() != solution for path in other_answers(kata)):
        place = "right/" if kata.is_private else "a folder under tests/answers/right"
        yield f"Put one in {place}. It shows that the checks accept more than the solution's own style."


def requirements_of(kata: Kata) -> list[Callable[[Kata], Iterator[str]]]:
    where_possible = [second_opinion] if kata.is_private or KITS_ANSWERS.is_dir() else []
    return [form, examples, prohibitions, hints, lesson, questions, catalogue, *where_possible]
