lazy from dataclasses import asdict

import click

from gptkata.grader.commands._options import json_option, print_json
from gptkata.grader.commands._training_options import PRESET_NAMES, size_options
lazy from gptkata.grader.modes.training.presets import SHAPES
lazy from gptkata.grader.modes.training.shape import break_down
lazy from gptkata.grader.reports.as_json import SCHEMA
lazy from gptkata.grader.reports.training import render_breakdown


@click.command("params")
@click.option(
    "--preset",
    type=click.Choice([*PRESET_NAMES, "gpt2"]),
    default="docs",
    help="The sizes to start from. By default docs, the exercise's model; gpt2 is GPT-2 small.",
)
@click.option("--vocab-size", "--vocab", type=click.IntRange(1, 10**9), metavar="N", help="V, the number of tokens.")
@size_options
@click.option("--tied/--untied", default=None, help="Whether the head shares the token table.")
@json_option
def command(preset: str, as_json: bool, **changes: int | bool | None) -> None:
    """Count a model's parameters, part by part."""
    shape = SHAPES[preset]
    if changes["heads"] is None and (changes["width"] or shape.width) % shape.heads:
        changes["heads"] = 1  # the count does not depend on them, so a width need not suit the preset's
    sizes = break_down(shape.changed(**changes))
    if as_json:
        print_json({"schema": SCHEMA} | asdict(sizes))
    else:
        click.echo(render_breakdown(sizes))
