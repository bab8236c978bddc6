"""What needs a real terminal: watch, the debugger, colour and completion."""

import os

import pexpect
import pytest
from support import COMMAND, SOLUTIONS, edited, gptkata, write_workspace

from gptkata.grader.modes.practice.history import History


def terminal(folder, *args, **variables):
    return pexpect.spawn(
        COMMAND[0], [*COMMAND[1:], *args], 60, cwd=folder, env=os.environ | variables, encoding="utf-8"
    )


@pytest.mark.parametrize("variables", [{}, {"CI": "true"}], ids=["background host", "private host"])
def test_watch_follows_saves_and_keys(workspace, variables):
    screen = terminal(workspace, "watch", "2", NO_COLOR="1", **variables)
    screen.expect("step2  mask +not written yet")
    write_workspace(workspace, {"step2_mask.py": SOLUTIONS["step2_mask.py"].replace("tril", "triu")})
    screen.expect("upper triangle")
    screen.send("h")
    screen.expect("Hint 1 of 3 for causal_mask")
    (workspace / "swap.tmp").write_text(SOLUTIONS["step2_mask.py"])
    (workspace / "swap.tmp").replace(workspace / "step2_mask.py")
    screen.expect("step3  attention +not written yet")
    screen.send("n")
    screen.expect("step4  block")
    screen.send("l")
    screen.expect("1 of 8 passed")
    screen.send("q")
    screen.expect(pexpect.EOF)
    assert screen.wait() == 0


def test_debug_opens_pdb_on_the_learners_line_and_records_nothing(workspace):
    files = edited("step3", ("    return weights @ v", "    breakpoint()\n    return v @ weights"))
    screen = terminal(write_workspace(workspace, files), "check", "3", "--debug")
    screen.expect_exact("(Pdb)")
    screen.sendline("p tuple(weights.shape)")
    screen.expect_exact("(6, 6)")
    screen.sendline("c")
    screen.expect("Post-mortem")
    screen.expect_exact("-> return v @ weights")
    screen.sendline("q")
    screen.expect(pexpect.EOF)
    assert screen.wait() == 1 and History(workspace).events("check") == []


def test_a_terminal_gets_colour_unless_told_not_to(workspace):
    assert "\x1b[" in terminal(workspace, "check", "6").read()
    assert "\x1b[" not in terminal(workspace, "check", "6", NO_COLOR="1").read()


def test_the_shell_completes_step_names():
    assert "_GPTKATA_COMPLETE" in gptkata("completion", "bash").stdout
    asked = {"_GPTKATA_COMPLETE": "bash_complete", "COMP_WORDS": "gptkata check at", "COMP_CWORD": "2"}
    assert gptkata(env=os.environ | asked).stdout == "plain,attention\n"


def test_watch_keeps_the_first_failure_on_a_short_screen(workspace):
    files = edited("step3", ("k.transpose(-2, -1)", "k.T"), ("        super().__init__()\n", ""))
    screen = terminal(write_workspace(workspace, files), "watch", "3", NO_COLOR="1", LINES="18")
    screen.expect("uit")
    assert "last two axes" in screen.before and screen.before.count("\n") < 18
    screen.close()
