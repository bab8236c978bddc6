from pathlib import Path
lazy import shlex
lazy from dataclasses import asdict

import click

from gptkata.grader.commands._options import dir_option, json_option, print_json, warn
from gptkata.grader.commands._training_options import home, weights_option
lazy from gptkata.grader.engine.kata import find_kata
lazy from gptkata.grader.modes.gpt2 import LOADER, source
lazy from gptkata.grader.modes.gpt2.comparing import compare
lazy from gptkata.grader.modes.training.ownership import MODEL_STEPS, decide
lazy from gptkata.grader.modes.training.parts import CodeFailed
lazy from gptkata.grader.reports.as_json import SCHEMA
lazy from gptkata.grader.reports.gpt2 import render_comparison
lazy from gptkata.grader.reports.terminal import as_text, wrap


@click.command("gpt2")
@click.option("--download", is_flag=True, help="Fetch openai-community/gpt2 (548 MB) from the Hugging Face Hub, once.")
@weights_option
@dir_option
@json_option
def command(download: bool, weights: Path | None, folder: Path | None, as_json: bool) -> None:
    """Load the real GPT-2 into your GPT, and compare the logits.

    It uses your answer to gpt2_weights. Nothing is fetched without --download. The exit status is 0 if your model is
    GPT-2, 1 if it is not and 2 for a wrong call or a bad file.
    """
    if download and weights:
        raise click.UsageError("--weights is in place of a download, so it can't go with --download.")
    again = "".join(
        f" {name} {shlex.quote(str(path))}" for name, path in (("--weights", weights), ("--dir", folder)) if path
    )
    folder = home(folder)
    weights = weights or (source.download() if download else source.downloaded())

    ownership = decide(folder, (*MODEL_STEPS, LOADER))
    if LOADER not in ownership.passing:
        move = "check" if (folder / find_kata(LOADER).file).exists() else "add"
        raise click.ClickException(
            f"There is nothing to compare until your loader passes: `gptkata {move} {LOADER}`."
            f" Meanwhile, `gptkata sample --gpt2{as_text(again)}` runs GPT-2 on the kit's model."
        )

    try:
        found = compare(weights, ownership)
    except CodeFailed as failure:
        raise click.ClickException(as_text(str(failure))) from None
    if as_json:
        print_json({"schema": SCHEMA, "passed": found.passed} | asdict(found))
    else:
        click.echo(render_comparison(found))
        if found.passed:
            click.echo(f'  next: gptkata sample --gpt2{as_text(again)} "The meaning of life is"')
    for note in ownership.notes():
        warn(wrap(note))
    raise click.exceptions.Exit(0 if found.passed else 1)
