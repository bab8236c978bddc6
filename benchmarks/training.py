"""Times training and sampling as ratios within one run, or with --seeds measures each preset's losses."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import click
import psutil
import torch
from torch.nn import functional as F

from gptkata.benchmarks.run import GPTKATA, own_workspace, timed, torch_import_seconds
from gptkata.grader.modes.training import parts
from gptkata.grader.modes.training.ownership import PART_OF_STEP, decide
from gptkata.grader.modes.training.presets import PRESETS, Wishes
from gptkata.grader.modes.training.running import with_text
from gptkata.grader.modes.training.texts import docstrings
from gptkata.grader.modes.training.trainer import Trainer

TURN = 10  # the two loops take turns of this many steps, so that both meet the same load
TARGET = 2


def plain_loop(trainer: Trainer) -> Callable[[], None]:
    """What one would write by hand, with the same model, recipe and batches."""
    model, recipe = trainer.model.model, trainer.plan.recipe
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, recipe.beta2), weight_decay=recipe.weight_decay)

    def step() -> None:
        trainer.parts.seed(trainer.plan.seed, len(trainer.losses) + 1)
        x, y = trainer.corpus.random_batch()
        optimizer.param_groups[0]["lr"] = recipe.rate_at(len(trainer.losses))
        loss = F.cross_entropy(model(x).flatten(0, 1), y.flatten())
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), recipe.clip or float("inf"))
        optimizer.step()
        trainer.losses.append(loss.item())

    return step


def compare_steps(steps: int) -> None:
    plan, text = with_text(Wishes(recipe={"steps": steps}).new_plan())
    with parts.loaded(decide(Path.cwd(), PART_OF_STEP)) as loaded:
        plain, ours = Trainer(plan, text, loaded, precision="float32"), Trainer(plan, text, loaded)
        loops = {plain: plain_loop(plain), ours: ours.step}
        seconds: dict[Trainer, list[float]] = {plain: [], ours: []}
        for done in range(0, steps, TURN):
            for trainer, step in loops.items():
                start, turn = time.perf_counter(), min(TURN, steps - done)
                for _ in range(turn):
                    step()
                seconds[trainer].append((time.perf_counter() - start) / turn)
        click.echo(f"{f'docs, {steps} steps, threads: {torch.get_num_threads()}':36} ms a step  training  held-out")
        precision = "bfloat16" if ours.model.autocasts else "float32"
        for name, trainer in (("plain float32 loop", plain), (f"gptkata train, {precision}", ours)):
            end, each = trainer.milestone(), statistics.median(seconds[trainer])
            click.echo(f"{name:36} {each * 1000:9.1f} {end.train_loss:9.3f} {end.held_out_loss:9.3f}")
    ratio = statistics.median(seconds[plain]) / statistics.median(seconds[ours])
    click.echo(f"{ratio:.2f} times as fast (target {TARGET}){'  MISSED' * (ratio < TARGET)}\n")


def time_commands(runs: int) -> None:
    unit = torch_import_seconds(runs)
    click.echo(f"{'':36}        ms     ratio")
    for command in ("params", "train --steps 1", "sample --length 20", "sample --length 200", "sample --length 2000"):
        seconds = statistics.median(timed(GPTKATA, *command.split()) for _ in range(runs))
        click.echo(f"{command:36} {seconds * 1000:9.0f} {seconds / unit:9.2f}")


def weigh_texts() -> None:
    click.echo(f"\n{'train --steps 1 on a text of':36}   seconds   peak MB")
    piece = (docstrings() * 6)[: 10**6 - 2] + "é"
    for megabytes in (1, 10, 100):
        with open("text.txt", "w", encoding="utf-8") as file:
            file.writelines([piece] * megabytes)
        start, peak = time.perf_counter(), 0
        with psutil.Popen([GPTKATA, "train", "--steps", "1", "--text", "text.txt"], stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                peak = max(peak, run.memory_info().rss)
                time.sleep(0.01)
        if run.returncode:
            raise click.ClickException(f"train exited with {run.returncode}")
        click.echo(f"{f'{megabytes} MB':36} {time.perf_counter() - start:9.1f} {peak / 1e6:9.0f}")


def measure_presets(seeds: int) -> None:
    for preset in PRESETS:
        command = [GPTKATA, "train", "--preset", preset, "--json", "--seed"]
        runs = [json.loads(subprocess.check_output([*command, str(seed)])) for seed in range(seeds)]
        first = runs[0]
        click.echo(f"{preset}: {first['parameters']:,} parameters, {first['tokens']:,} tokens, {first['precision']}")
        for name in ("first_loss", "train_loss", "held_out_loss"):
            if first[name] is not None:
                click.echo(f"  {name:14}" + "".join(f"{run[name]:7.3f}" for run in runs))
        for run in runs:
            click.echo(f"  seed {run['seed']}: {run['sample']!r}")


@click.command()
@click.option("--steps", default=600, help="Of each loop.")
@click.option("--runs", default=5, help="A command's time is the median of this many.")
@click.option("--seeds", is_flag=False, flag_value=5, default=0, help="Train each preset with 5 seeds, or this many.")
def main(steps: int, runs: int, seeds: int) -> None:
    with own_workspace():
        if seeds:
            measure_presets(seeds)
        else:
            compare_steps(steps)
            time_commands(runs)
            weigh_texts()


if __name__ == "__main__":
    main()
