from functools import partial
from pathlib import Path

import click

from gptkata.grader.commands._options import (
    check_report_path,
    cold_option,
    json_option,
    print_json,
    report_option,
    seed_option,
    warn,
)
lazy from gptkata.grader.commands._interview_gate import interview_folder
lazy from gptkata.grader.commands._interview_practice import refuse_audit
lazy from gptkata.grader.engine import warm
lazy from gptkata.grader.engine.request import fresh_seed
lazy from gptkata.grader.modes.audit.auditing import audit_file
lazy from gptkata.grader.reports.audit import audit_as_json, audit_as_page, render_audit
lazy from gptkata.grader.reports.terminal import wrap


@click.command("audit")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", metavar="NAME", default="", help="The class to audit, if not the likeliest.")
@click.option("--build", metavar="CALL", default="", help='How to make the model, as in "GPT(Config(vocab_size=65))".')
@seed_option
@json_option
@cold_option
@report_option
def command(
    file: Path, model: str, build: str, seed: int | None, as_json: bool, cold: bool, report: Path | None
) -> None:
    """Find the bugs in a GPT that you wrote without the stubs.

    FILE is a PyTorch script or notebook. Only the definitions that the model needs are run, at small sizes, so
    nothing is trained, written or downloaded. The exit status is 0 with no fault, 1 with faults, 2 if no model could
    be built and 3 for a fault of the grader's own.
    """
    if model and build:
        raise click.UsageError("Give --model or --build, not both.")
    check_report_path(report)
    if report and report.exists() and report.samefile(file):
        raise click.UsageError("--report would overwrite the file to audit. Give it a name such as report.html.")
    if interview := interview_folder((), file.parent, search=False):
        refuse_audit(interview)

    audit = audit_file(file, fresh_seed() if seed is None else seed, partial(warm.grade, cold=cold), model, build)
    if as_json:
        print_json(audit_as_json(audit))
    elif audit.problem:
        warn(wrap(f"No model could be built from {audit.file}.\n{audit.problem}"))
    else:
        click.echo(render_audit(audit))
    if report:
        report.write_text(audit_as_page(audit), encoding="utf-8")
        warn(f"Wrote {report}")
    raise click.exceptions.Exit({"pass": 0, "fail": 1, "error": 2}[audit.status])
