"""A training run and a parameter count, for a terminal and as JSON."""

import os
from dataclasses import asdict
from typing import Any

from gptkata.grader.reports.as_json import SCHEMA
from gptkata.grader.reports.plots import bar, draw_lines
from gptkata.grader.reports.terminal import as_text, style, width, wrap
from gptkata.grader.results.labs import Curve, LineChart
from gptkata.grader.results.training import Breakdown, Milestone, Owners, Training


def render_owners(uses: Owners, notes: list[str]) -> str:
    named = {owner: ", ".join(part for part, whose in uses.items() if whose == owner) for owner in ("yours", "kit")}
    lines = [f"{label} {named[owner]}" for owner, label in (("yours", "yours:"), ("kit", "the kit's:")) if named[owner]]
    return wrap("\n".join(lines + notes), 2)


def render_opening(run: Training) -> str:
    resumed = f", resumed at step {run.resumed_from:,}" * bool(run.resumed_from)
    facts = (
        f"{run.text}: {run.tokens:,} {run.level}s, {run.vocab_size:,} distinct\n"
        f"{run.parameters:,} parameters, {run.precision} on {run.device}, seed {run.seed}{resumed}"
    )
    return f"{style(f'Training {run.preset}', bold=True)}\n{wrap(facts, 2)}\n{render_owners(run.uses, run.notes)}"


def _losses(milestone: Milestone) -> str:
    held_out = "" if milestone.held_out_loss is None else f", held-out {milestone.held_out_loss:.3f}"
    return f"training loss {milestone.train_loss:.3f}{held_out}"


def render_milestone(milestone: Milestone) -> str:
    """The sample is on one line, with its line breaks shown."""
    sample = wrap(" ".join(milestone.sample.replace("\n", " ↵ ").split()), 4)
    return f"{style(f'step {milestone.step:,}', bold=True)}  {_losses(milestone)}\n{sample}"


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"


def render_curve(run: Training, rows: int = 13) -> str:
    curves = [Curve.of_losses("training", run.losses)]
    if held := [(each.step, each.held_out_loss) for each in run.milestones if each.held_out_loss is not None]:
        curves.append(Curve("held-out", [step for step, _ in held], [loss for _, loss in held]))
    return draw_lines(LineChart("Loss", "step", "nats per token", curves, x_end=run.steps), rows)


def render_progress(run: Training) -> str:
    cells = max(4, min(24, width() - 52))
    meter = style(f"{bar(run.step / run.steps, cells):{cells}}", fg="cyan")
    return f"step {run.step:,} of {run.steps:,} ▕{meter}▏ loss {run.losses[-1]:.3f}  {_clock(run.seconds_left)} left"


def render_ending(run: Training) -> str:
    summary = f"Loss from {run.losses[0]:.3f} to {_losses(run.milestones[-1])}."
    if not run.finished:
        summary = f"Stopped at step {run.step:,} of {run.steps:,}. {summary}"
    elif run.step == run.resumed_from:
        summary = f"This run had already done its {run.steps:,} steps; a larger --steps goes on. {summary}"
    else:
        summary = f"{run.step - run.resumed_from:,} steps in {_clock(run.seconds)}. {summary}"
    return f"{wrap(summary)}\nSaved in {as_text(near(run.checkpoint))}"


def near(path: str | os.PathLike[str]) -> str:
    """A path from the current folder, if it lies below."""
    return os.fspath(path).removeprefix(os.path.join(os.getcwd(), ""))


def training_as_json(run: Training) -> dict[str, Any]:
    last = run.milestones[-1]
    headline = {"first_loss": run.losses[0], "finished": run.finished} | asdict(last)
    return {"schema": SCHEMA, "parameters": run.parameters} | headline | asdict(run)


def render_breakdown(sizes: Breakdown) -> str:
    def row(name: str, per_block: str, tied: str, untied: str, share: str = "") -> str:
        return f"{name:20}{per_block:>{wide}}{tied:>{wide}}{untied:>{wide}}  {share}".rstrip()

    wide = max(len(f"{sizes.untied:,}"), 9) + 2
    is_tied = sizes.parameters == sizes.tied
    heading = f"V {sizes.vocab_size:,}, T {sizes.context:,}, d {sizes.width:,}, h {sizes.heads:,}, L {sizes.layers:,}"
    lines = [
        style(f"{sizes.parameters:,} parameters", bold=True) + f" with {'a tied' if is_tied else 'an untied'} head",
        f"{heading}\n",
        style(row("", "per block", "tied", "untied", f"share, {'tied' if is_tied else 'untied'}"), dim=True),
    ]
    for part in sizes.parts:
        share = (part.tied if is_tied else part.untied) / sizes.parameters
        name, per_block = "  " * bool(part.within) + part.name, f"{part.per_block:,}" if part.per_block else ""
        picture = "" if part.within else style(bar(share, max(0, min(20, width() - 31 - 3 * wide))), fg="cyan")
        lines.append(row(name, per_block, f"{part.tied:,}", f"{part.untied:,}", f"{share:6.1%} {picture}"))
    return "\n".join(
        [
            *lines,
            style(row("total", "", f"{sizes.tied:,}", f"{sizes.untied:,}"), bold=True),
            f"\nAttention scores per head: T² = {sizes.attention_scores_per_head:,}",
            f"Loss of a uniform guess: ln V = {sizes.uniform_loss:.3f}",
        ]
    )
