import sys
from pathlib import Path
lazy import contextlib

import click

from gptkata.grader.commands._options import complete_step_or_group, json_option, print_json
lazy from gptkata.grader.engine.client import PrivateHost
lazy from gptkata.grader.engine.kata import KATAS, Kata, katas_named
lazy from gptkata.grader.engine.private import is_kata, load_private
lazy from gptkata.grader.modes.proving.proof import prove
lazy from gptkata.grader.reports.proof import proofs_as_json, render_proof


@click.command("prove")
@click.argument("target", metavar="FOLDER|NAME", shell_complete=complete_step_or_group)
@click.option("--seeds", type=click.IntRange(min=1), default=3, show_default=True, help="How many each answer gets.")
@json_option
def command(target: str, seeds: int, as_json: bool) -> None:
    """Prove that an exercise grades rightly: the self-check, for authors.

    FOLDER is a private exercise, or a folder of them. NAME is one of the kit's exercises, a group, or all. The exit
    status is 0 if all are proved, 1 if one is not, and 2 if a folder is malformed.
    """
    katas = _katas_in(target)
    proofs = []
    with PrivateHost(spares=1, private_katas=katas[0].folder.parent if katas[0].is_private else None) as host:
        for kata in katas:
            with contextlib.redirect_stdout(sys.stderr):  # a solution may print when it is loaded
                proofs.append(prove(kata, seeds, host.grade))
            if not as_json:
                click.echo(render_proof(proofs[-1]))
    proved = sum(proof.holds for proof in proofs)
    if as_json:
        print_json(proofs_as_json(proofs, seeds))
    else:
        click.echo(f"\n{proved} of {len(proofs)} proved, over {seeds} {'seed' if seeds == 1 else 'seeds'}")
    raise click.exceptions.Exit(0 if proved == len(proofs) else 1)


def _katas_in(target: str) -> list[Kata]:
    folder = Path(target).resolve()
    if folder.parent == KATAS:
        return katas_named([folder.name])
    if is_kata(folder) and not any(map(is_kata, folder.iterdir())):
        return load_private(folder.parent, only=folder.name)
    is_name = Path(target).name == target and not folder.is_dir()
    return is_name and katas_named([target]) or load_private(folder)
