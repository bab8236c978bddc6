"""The `gptkata` command."""

import importlib
import pkgutil
import sys
from typing import Any
lazy import difflib
lazy import traceback

import click

from gptkata.grader import commands
from gptkata.grader.results import GraderFault, UsageProblem
lazy from gptkata.grader.commands._welcome import welcome
lazy from gptkata.grader.reports.terminal import as_text


class _Stop(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(as_text(message))  # it may quote a file name that someone else chose
        self.exit_code = exit_code  # type: ignore[misc]


class _Commands(click.Group):
    """Imports only the command that is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name in names:
            command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        guesses = "".join(f" Did you mean {name!r}?" for name in difflib.get_close_matches(cmd_name, names, n=1))
        ctx.fail(f"No such command {cmd_name!r}.{guesses}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageProblem as problem:
            raise _Stop(str(problem), 2) from None
        except KeyboardInterrupt:
            raise _Stop("Interrupted.", 130) from None
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except OSError as error:
            raise _Stop(f"{error.filename or 'The system refused'}: {error.strerror or error}.", 2) from None
        except Exception as error:
            details = str(error) if isinstance(error, GraderFault) else traceback.format_exc()
            raise _Stop(f"The grader itself failed. This says nothing about your answer.\n{details}", 3) from None


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gptkata")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Write a GPT from stubs, with a grader that names your mistake.

    With no command, says where you are and what to do next.
    """
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]  # not every terminal can show ✓
    if ctx.invoked_subcommand is None:
        welcome()


if __name__ == "__main__":
    main(prog_name="gptkata")
