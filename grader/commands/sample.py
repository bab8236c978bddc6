from pathlib import Path
lazy from dataclasses import asdict, replace

import click

from gptkata.grader.commands._options import dir_option, json_option, print_json, warn
from gptkata.grader.commands._training_options import SEED, checkpoint_option, device_option, home, weights_option
lazy from gptkata.grader.commands._asking import read_line
lazy from gptkata.grader.engine.request import fresh_seed
lazy from gptkata.grader.modes.gpt2 import writing
lazy from gptkata.grader.modes.training import places, trained
lazy from gptkata.grader.modes.training.checkpoint import read
lazy from gptkata.grader.modes.training.sample_options import SampleOptions
lazy from gptkata.grader.modes.training.sampling import Writer
lazy from gptkata.grader.reports.as_json import SCHEMA
lazy from gptkata.grader.reports.terminal import as_text, style, wrap
lazy from gptkata.grader.reports.training import render_owners
lazy from gptkata.grader.results import UsageProblem


@click.command("sample")
@click.argument("words", metavar="[PROMPT]", nargs=-1)
@click.option("--temperature", "-t", type=float, help="0 is greedy, 1 the model's own distribution. By default, 0.8.")
@click.option("--top-k", "-k", type=int, metavar="K", help="Draw from only the K likeliest tokens.")
@click.option("--greedy", is_flag=True, help="Always take the likeliest token.")
@click.option("--length", "-n", type=int, metavar="N", help="Tokens to add. By default 40, or 300 characters.")
@click.option("--seed", type=SEED, metavar="N", help="Repeat an earlier sample.")
@click.option("--interactive", "-i", is_flag=True, help="Ask for one prompt after another.")
@click.option("--gpt2", is_flag=True, help="With the published GPT-2, once `gptkata gpt2 --download` has fetched it.")
@weights_option
@dir_option
@checkpoint_option
@device_option
@json_option
def command(
    words: tuple[str, ...],
    temperature: float | None,
    top_k: int | None,
    greedy: bool,
    length: int | None,
    seed: int | None,
    interactive: bool,
    gpt2: bool,
    weights: Path | None,
    folder: Path | None,
    checkpoint: Path | None,
    device: str,
    as_json: bool,
) -> None:
    """Write text with the model you trained last, or with GPT-2.

    The text goes to standard output as it is drawn, and everything else to standard error.
    """
    if greedy and temperature:
        raise click.UsageError("--greedy is a temperature of 0, so it can't go with another --temperature.")
    if interactive and as_json:
        raise click.UsageError("--interactive needs the terminal, so it can't be used with --json.")
    if checkpoint and (gpt2 or weights):
        raise click.UsageError("--checkpoint names a run of `gptkata train`, so it can't go with --gpt2 or --weights.")
    options = SampleOptions(length or 0, top_k=top_k, seed=fresh_seed() if seed is None else seed)
    if greedy or temperature is not None:
        options = replace(options, temperature=temperature or 0.0)
    prompt, folder = " ".join(words), home(folder)

    if gpt2 or weights:
        opened = writing.opened(weights, folder, device)
    else:
        opened = trained.opened(read(checkpoint or places.last_checkpoint(folder)), folder, device)
    with opened as source:
        if length is None:
            options = replace(options, length=source.usual_length)
        if as_json:
            written = {"prompt": prompt, "text": source.writer.write(prompt, options)}
            print_json({"schema": SCHEMA} | written | asdict(options) | {"uses": source.uses, "notes": source.notes})
            return
        heading = wrap(f"{source.description}, seed {options.seed}")
        warn(style(f"{heading}\n{render_owners(source.uses, source.notes)}", dim=True))
        if interactive:
            _converse(source.writer, prompt, options)
        else:
            _stream(source.writer, prompt, options)


def _stream(writer: Writer, prompt: str, options: SampleOptions) -> None:
    pieces = writer.stream(prompt, options)
    click.echo(style(as_text(next(pieces)), bold=True), nl=False)
    try:
        for piece in pieces:
            click.echo(as_text(piece), nl=False)
    finally:
        click.echo()


def _converse(writer: Writer, first: str, options: SampleOptions) -> None:
    warn(wrap("Type a prompt, or /temperature X, /top-k K, /length N, /seed N or /quit. Ctrl-C cuts a sample short."))
    line = first or read_line("> ")
    while line is not None and line != "/quit":
        try:
            if changed := options.after_order(line):
                options = changed
            else:
                _stream(writer, line, options)
                options = replace(options, seed=options.seed + 1)
        except UsageProblem as problem:
            warn(wrap(str(problem)))
        except KeyboardInterrupt:
            pass
        line = read_line("> ")
