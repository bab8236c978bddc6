import time

import click

from gptkata.grader.commands._options import json_option, print_json
lazy from gptkata.grader.engine import warm


@click.command("server")
@click.argument("action", type=click.Choice(["status", "stop"]), default="status")
@json_option
def command(action: str, as_json: bool) -> None:
    """Show or stop the background process that keeps checks fast."""
    running = warm.stop() if action == "stop" else warm.status()
    if as_json:
        print_json({"running": bool(running) and action != "stop", "pid": running and running["pid"]})
    elif not running:
        click.echo("No background process is running." + " The next check starts one." * warm.is_available())
    elif action == "stop":
        click.echo(f"Stopped process {running['pid']}.")
    else:
        click.echo(f"Process {running['pid']} has been running since {time.ctime(running['started'])}.")
        click.echo(f"It exits after {warm.IDLE_SECONDS // 60} idle minutes, or with `gptkata server stop`.")
        obstacle = running["unconfined"]
        click.echo(f"Your code runs unconfined: {obstacle}." if obstacle else "Your code runs confined.")
