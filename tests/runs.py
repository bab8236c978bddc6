"""Calling the commands that train, in this process, so that torch is imported once."""

import json

import torch
from click.testing import CliRunner

from gptkata.cli import main

TINY = "--context 8 --width 8 --heads 2 --layers 1 --batch-size 32".split()
PROSE = "Zoë’s café opens at six — “naïve”, they said.\nThe façade cost €5, and nobody minded.\n" * 12


def call(*args, input=None):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # beside other tests, more are slower
    try:
        return CliRunner().invoke(main, list(map(str, args)), input, env={"COLUMNS": "100"}, catch_exceptions=False)
    finally:
        torch.set_num_threads(threads)


def as_json(*args, status=0):
    result = call(*args, "--json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def refusal(*args):
    result = call(*args)
    assert result.exit_code == 2, result.output
    return " ".join(result.stderr.split())
