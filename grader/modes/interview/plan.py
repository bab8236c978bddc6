"""What an interview asks. It follows from the options and the seed, and is stored whole when the clock starts."""

from dataclasses import asdict, dataclass, field
from typing import Any

from gptkata.grader.engine.kata import Kata, all_katas, find_kata
from gptkata.grader.engine.request import fresh_seed
from gptkata.grader.results import UsageProblem
lazy from gptkata.grader.modes.interview import debug_round, oral

PRESETS = {
    "attention": (20, ["step2", "step3"]),
    "model": (45, ["step2", "step3", "step4", "step5", "step7", "step8"]),
    "track": (60, [f"step{number}" for number in range(1, 9)]),
}
DEFAULT_PRESET = "model"
DEFAULT_BUGS = 4
SCRATCH_MINUTES = 45
ORAL_QUESTIONS, FOLLOW_UP_QUESTIONS = 8, 4
MINUTES_PER_BUG, MINUTES_PER_QUESTION = 7.5, 2
MAX_MINUTES = 24 * 60


@dataclass
class Plan:
    round: str
    title: str  # interviews with the same title are compared with each other
    seed: int
    minutes: float
    steps: list[str] = field(default_factory=list)
    planted: dict[str, Any] = field(default_factory=dict)  # a debug round, as plain data
    questions: list[dict[str, Any]] = field(default_factory=list)  # an oral round's, or a coding round's follow-ups

    @property
    def katas(self) -> list[Kata]:
        return [find_kata(step) for step in self.steps]


def make_plan(
    round: str | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    preset: str | None = None,
    steps: tuple[str, ...] = (),
    bugs: int | None = None,
    follow_ups: bool = False,
) -> Plan:
    round = round or ("build" if bugs is None else "debug")
    if minutes is not None and not 0 < minutes <= MAX_MINUTES:  # written so that nan is refused too
        raise UsageProblem(f"--minutes must be more than 0 and at most {MAX_MINUTES}, not {minutes:g}.")
    if preset and round != "build":
        raise UsageProblem("--preset is for the build round.")
    if steps and round in ("debug", "scratch"):
        raise UsageProblem("--steps is for the build and oral rounds.")
    if preset and steps:
        raise UsageProblem("Give --preset or --steps, not both.")
    if bugs is not None and round != "debug":
        raise UsageProblem("--bugs is for the debug round.")

    seed = fresh_seed() if seed is None else seed
    if round == "build":
        plan = _chosen_steps(seed, steps) if steps else _preset(seed, preset or DEFAULT_PRESET)
    elif round == "scratch":
        plan = Plan(round, "Scratch round", seed, SCRATCH_MINUTES)
    elif round == "debug":
        bugs = DEFAULT_BUGS if bugs is None else bugs
        planted = asdict(debug_round.make(seed, bugs))
        title = f"Debug round: {bugs} {'bug' if bugs == 1 else 'bugs'}"
        plan = Plan(round, title, seed, MINUTES_PER_BUG * bugs, planted=planted)
    else:
        topics = _chosen_steps(seed, steps).steps if steps else []
        plan = Plan(round, "Oral round" + f": {', '.join(topics)}" * bool(topics), seed, 0, topics)
    if round == "oral" or follow_ups:
        count = ORAL_QUESTIONS if round == "oral" else FOLLOW_UP_QUESTIONS
        is_aimed = steps and (round == "oral" or not all(kata.number for kata in plan.katas))
        plan.questions = [asdict(each) for each in oral.draw_up_to(seed, count, plan.katas if is_aimed else [])]
    plan.minutes = minutes or plan.minutes or MINUTES_PER_QUESTION * len(plan.questions)
    return plan


def agrees(plan: Plan, options: dict[str, Any]) -> bool:
    """Whether these options of `make_plan` could have made the plan, as when its command is typed again."""
    asked = dict(options)
    if "preset" in asked:
        asked["title"] = _preset(plan.seed, asked.pop("preset")).title
    if "steps" in asked:
        asked["steps"] = _chosen_steps(plan.seed, asked["steps"]).steps
    facts = asdict(plan) | {"bugs": len(plan.planted["bugs"]) if plan.planted else None}
    return all(facts[name] == value for name, value in asked.items())


def _preset(seed: int, name: str) -> Plan:
    minutes, steps = PRESETS[name]
    return Plan("build", f"Build round: {name}", seed, minutes, list(steps))


def _chosen_steps(seed: int, names: tuple[str, ...]) -> Plan:
    chosen = {find_kata(name) for listed in names for name in listed.replace(",", " ").split()}
    if not chosen:
        raise UsageProblem("--steps needs at least one step, such as --steps step2,step3.")
    katas = [kata for kata in all_katas() if kata in chosen]
    steps = [kata.id for kata in katas]
    return Plan("build", f"Build round: {', '.join(steps)}", seed, sum(kata.about["minutes"] for kata in katas), steps)
