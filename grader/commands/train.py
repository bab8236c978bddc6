from pathlib import Path
lazy import shlex

import click

from gptkata.grader.commands._options import dir_option, json_option, print_json
from gptkata.grader.commands._training_options import (
    PRESET_NAMES,
    SEED,
    STEPS,
    check_output,
    checkpoint_option,
    device_option,
    home,
    size_options,
)
lazy from gptkata.grader.commands._training_screen import Screen
lazy from gptkata.grader.modes.training import places
lazy from gptkata.grader.modes.training.presets import Wishes
lazy from gptkata.grader.modes.training.running import Setting, train
lazy from gptkata.grader.reports.terminal import as_text
lazy from gptkata.grader.reports.training import render_curve, render_ending, training_as_json


@click.command("train")
@click.option("--preset", type=click.Choice(PRESET_NAMES), help="The model, text and recipe. By default, docs.")
@click.option("--text", type=click.Path(dir_okay=False, path_type=Path), help="Train on this file, of up to 256 MB.")
@dir_option
@click.option("--resume", is_flag=True, help="Go on from the checkpoint.")
@click.option("--steps", type=STEPS, metavar="N", help="In all, with those of a resumed run.")
@click.option("--batch-size", type=click.IntRange(1, 10**6), metavar="N", help="B, the windows in a step.")
@click.option("--learning-rate", "--lr", type=float, help="At its peak.")
@size_options
@click.option("--seed", type=SEED, metavar="N", help="For the weights and the batches. By default, 0.")
@device_option
@click.option(
    "--precision",
    type=click.Choice(["auto", "float32", "bfloat16"]),
    default="auto",
    help="By default, bfloat16 where the hardware makes it faster.",
)
@checkpoint_option
@json_option
def command(
    preset: str | None,
    text: Path | None,
    folder: Path | None,
    resume: bool,
    steps: int | None,
    batch_size: int | None,
    learning_rate: float | None,
    seed: int | None,
    device: str,
    precision: str,
    checkpoint: Path | None,
    as_json: bool,
    **sizes: int | None,
) -> None:
    """Train the GPT you wrote.

    Your steps are used where they pass, and the kit's where they don't. Ctrl-C saves a checkpoint and exits with
    status 130, and --resume goes on from it.
    """
    workspace = home(folder)
    if checkpoint:
        check_output("--checkpoint", checkpoint, ".safetensors")
    else:
        places.make_runs_folder(workspace)
    recipe = {"steps": steps, "batch_size": batch_size, "learning_rate": learning_rate}
    wishes = Wishes(preset, str(text.resolve()) if text else None, seed, sizes, recipe)
    setting = Setting(workspace, (checkpoint or places.last_checkpoint(workspace)).resolve(), resume, device, precision)
    if as_json:
        run = train(wishes, setting, show=lambda run: None)
        print_json(training_as_json(run))
    else:
        with Screen() as screen:
            run = train(wishes, setting, screen.show)
        click.echo(f"\n{render_curve(run)}\n\n{render_ending(run)}")
        click.echo(f"  next: {_next_move(run.finished, {'--dir': folder, '--checkpoint': checkpoint})}")
    raise click.exceptions.Exit(0 if run.finished else 130)


def _next_move(finished: bool, places: dict[str, Path | None]) -> str:
    options = [word for option, path in places.items() if path for word in (option, str(path))]
    return as_text(shlex.join(["gptkata", *(["sample"] if finished else ["train", "--resume"]), *options]))
