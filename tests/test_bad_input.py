"""Each gets a short message that names the cause and the file, and none is a pass."""

import os

import pytest
from support import SOLUTIONS, edited, messages

FILE = "step2_mask.py"
RIGHT = SOLUTIONS[FILE]
posix = pytest.mark.skipif(os.name != "posix", reason="needs CPU timers and resource limits")


def with_line(code):
    """`code` runs on line 7, inside causal_mask."""
    return edited("step2", ("    return torch.ones", f"    {code}\n    return torch.ones"))


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        pytest.param({FILE: "def f(:\n"}, "error", ["SyntaxError", "line 1"], id="syntax"),
        pytest.param({FILE: "if 1:\n\tx = 1\n        y = 2\n"}, "error", ["TabError", "line 3"], id="tabs"),
        pytest.param({FILE: "x = " + "(" * 5000}, "error", ["too many nested"], id="nesting"),
        pytest.param({}, "error", ["is missing"], id="missing file"),
        pytest.param({FILE: ""}, "error", ["defines no `causal_mask`"], id="missing name"),
        pytest.param({FILE: "import einopz\n"}, "error", ["`einopz`", "line 1"], id="missing package"),
        pytest.param({FILE: RIGHT.encode("utf-16")}, "error", ["UTF-16"], id="utf-16"),
        pytest.param({FILE: RIGHT.encode("utf-16-be")}, "error", ["UTF-16"], id="utf-16 without a mark"),
        pytest.param({FILE: "x = 'é'".encode("cp1252")}, "error", ["not saved as UTF-8"], id="windows-1252"),
        pytest.param({FILE: RIGHT, "torch.py": ""}, "error", ["torch.py", "Rename"], id="named like a library"),
        pytest.param({FILE: "open('input.txt')"}, "error", ["input.txt", "__main__"], id="data file"),
        pytest.param(with_line("return None"), "fail", ["is None"], id="none"),
        pytest.param(with_line("return [[True]]"), "fail", ["is a list"], id="list"),
        pytest.param(with_line("return torch.ones(3).numpy()"), "fail", ["ndarray"], id="array"),
        pytest.param(edited("step2", ("(dim=-1)", "(dim=-1) * torch.nan")), "fail", ["NaN"], id="nan"),
        pytest.param(with_line("input()"), "error", ["keyboard", "line 7"], id="input"),
        pytest.param(with_line("import sys; sys.exit(0)"), "error", ["exit()", "line 7"], id="exit"),
        pytest.param(with_line("import os; os._exit(0)"), "error", ["os._exit"], id="os._exit"),
        pytest.param(with_line("causal_mask(size)"), "fail", ["RecursionError", "line 7"], id="recursion"),
        pytest.param(with_line("torch.ones(1).cuda()"), "fail", ["GPU", "line 7"], id="cuda"),
        pytest.param(with_line("return torch.zeros(10**8).bool()"), "error", ["far more data"], id="huge result"),
        pytest.param(
            with_line("import ctypes; ctypes.string_at(0)"),
            "error",
            ["Segmentation", "line 7"],
            id="segfault",
            marks=posix,
        ),
        pytest.param(with_line("torch.ones(10**10)"), "error", ["memory", "line 7"], id="one allocation", marks=posix),
        pytest.param(
            with_line("hog = [bytes(10**6) for _ in range(10**5)]"),
            "error",
            ["memory", "line 7"],
            id="hog",
            marks=posix,
        ),
    ],
)
def test_the_cause_is_named(grade, files, status, words):
    step = grade("step2", files)
    text = messages(step)
    assert step.status == status
    assert [word for word in words if word not in text] == [], text
    assert "Traceback" not in text and "grader/" not in text and "site-packages" not in text
    assert status == "fail" or FILE in text


@posix
@pytest.mark.parametrize("loop", ["while True: pass", "sum(range(10**14))", "while True: print('again')"])
def test_an_endless_loop_is_stopped_at_its_line(grade, loop):
    step = grade("step2", with_line(loop), cpu_seconds=0.5)
    assert step.status == "error"
    assert "endless loop" in messages(step) and f"{FILE}, line 7" in messages(step)
    assert len(step.checks[0].prints) < 1100


def test_a_sleeping_answer_is_stopped_by_the_wall_clock(grade):
    step = grade("step2", with_line("import time; time.sleep(600)"), wall_seconds=3)
    assert step.status == "error" and "line 7" in messages(step)


def test_a_crash_shows_the_learners_lines_with_shapes_and_prints(grade):
    step = grade("step3", edited("step3", ("    return weights @ v", "    print('here')\n    return v @ weights")))
    failed = step.checks[0]
    assert "return v @ weights" in failed.message and "q (6, 7)" in failed.message
    assert failed.prints == "here" and failed.crash.startswith("RuntimeError")


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(b"\xef\xbb\xbf" + RIGHT.encode(), id="bom"),
        pytest.param(RIGHT.replace("\n", "\r\n"), id="crlf"),
        pytest.param(RIGHT + "for _ in range(10**5): print('é' * 100)\nbreakpoint()\n", id="much printing"),
        pytest.param(RIGHT + "torch.set_grad_enabled(False)\ntorch.set_default_dtype(torch.float64)\n", id="settings"),
        pytest.param(RIGHT + "torch.set_num_threads(64)\ntorch.compile(torch.sum)(torch.ones(999, 999))", id="threads"),
        pytest.param(RIGHT + "if __name__ == '__main__':\n    import nothing\n    input()\n", id="main part"),
    ],
)
def test_a_harmless_difference_passes(grade, source):
    assert grade("step2", {FILE: source}).status == "pass"
