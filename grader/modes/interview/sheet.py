"""The interviewer's sheet: the same round as the candidate's, with its answers."""

from gptkata.grader.modes.interview import ending
from gptkata.grader.modes.interview.plan import Plan
from gptkata.grader.modes.interview.rounds import oral, rules_of
from gptkata.grader.results.interview import Section, Sheet


def make_sheet(plan: Plan, start_command: str) -> Sheet:
    rules = rules_of(plan)
    opening = [
        f"Keep this sheet from the candidate. They have {plan.minutes:g} minutes, and start with `{start_command}`.",
        f"They are told: {rules.task(plan)}",
    ]
    follow_ups = oral.sheet(plan) if plan.round != "oral" else []
    if plan.round == "debug":
        follow_ups = ending.sheet(plan) + follow_ups
    sections = [Section("Running the round", opening), Section("Rubric", rules.RUBRIC), *rules.sheet(plan), *follow_ups]
    return Sheet(f"{plan.title}, seed {plan.seed}", sections)
