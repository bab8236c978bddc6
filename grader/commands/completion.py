import click
lazy from click.shell_completion import shell_complete


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands and step names.

    \b
    bash, zsh:  eval "$(gptkata completion bash)"
    fish:       gptkata completion fish | source
    """
    shell_complete(ctx.find_root().command, {}, "gptkata", "_GPTKATA_COMPLETE", f"{shell}_source")
