"""DEBUG_ROUND_SEEDS=200 tries more rounds than the handful that run by default."""

import ast
import itertools
import json
import math
import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict

import pytest
from support import one_in

from gptkata.grader.engine.catalogue import apply_edits
from gptkata.grader.modes.interview.debug_round import FILE, MAX_BUGS, Marking, Round, make, mark, plant, plantable
from gptkata.grader.modes.interview.debug_round.program import definitions, parts, settings
from gptkata.grader.results import UsageProblem

SEEDS = range(int(os.environ.get("DEBUG_ROUND_SEEDS", 2)))
RIGHT = plant([]).source
# Parts are run only if they may have changed, and a loose statement may change any of them.
TOUCH_ALL = "\nprint('loaded')\n"


def ids(round):
    return [bug.id for bug in round.bugs]


def rounds_with_every_bug():
    by_part = defaultdict(list)
    for name in plantable():
        by_part[plant([name]).bugs[0].part].append(name)
    return [plant([name for name in row if name]) for row in itertools.zip_longest(*by_part.values())]


def printed_by(source, capsys, steps=None):
    if steps:
        source = apply_edits(source, [("32, 300", f"32, {steps}"), ("prompts, 70", "prompts, 2")])
    exec(compile(source, FILE, "exec"), {"__name__": "__main__"})
    return capsys.readouterr().out


@pytest.fixture
def marked(host):
    """marked(round, *edits) marks the round's file with (old, new) edits made to it."""

    def marked(round, *edits, source=None, seed=1):
        return mark(round, apply_edits(source or round.source, edits).encode(), host.grade, seed)

    return marked


def test_there_are_thousands_of_rounds_and_every_bug_comes_up():
    rounds = [make(seed) for seed in range(3000)]
    assert len({round.source for round in rounds}) > 2950
    assert {name for round in rounds for name in ids(round)} == plantable().keys()
    assert make(7) == rounds[7]


@pytest.mark.parametrize("count", [1, 4, MAX_BUGS])
def test_bugs_lie_in_different_parts_and_never_cancel(count):
    assert {name for group in settings()["apart"] for name in group} <= plantable().keys()
    for seed in range(100):
        round = make(seed, count)
        assert len({bug.part for bug in round.bugs}) == count
        assert all(len(set(group) & set(ids(round))) <= 1 for group in settings()["apart"])


@pytest.mark.parametrize("count", [0, -1, MAX_BUGS + 1])
def test_a_bad_count_is_refused(count):
    with pytest.raises(UsageProblem, match=f"from 1 to {MAX_BUGS}"):
        make(1, count)


def test_a_round_survives_being_stored():
    assert Round.from_dict(json.loads(json.dumps(asdict(make(3))))) == make(3)


def test_only_the_code_tells_where_a_bug_is():
    def docstrings(source):
        return [ast.get_docstring(node) for node in ast.parse(source).body if hasattr(node, "name")]

    for round in rounds_with_every_bug():
        assert docstrings(round.source) == docstrings(RIGHT)
        assert not re.search(r"#|\bpass\b| $|\n{4}", round.source, re.MULTILINE)
        lines = round.source.splitlines()
        assert max(map(len, lines)) <= 120
        for bug in round.bugs:
            assert bug.lines and bug.text == "\n".join(lines[number - 1] for number in bug.lines)
            assert all(line in definitions(round.source)[bug.part] for line in bug.text.splitlines())


def test_the_right_file_does_what_its_header_promises(tmp_path):
    (tmp_path / FILE).write_text(RIGHT, encoding="utf-8")
    printed = subprocess.run([sys.executable, FILE], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.search(r"[\d,]+ parameters", printed)[0] in ast.get_docstring(ast.parse(RIGHT))
    first, ln_v = map(float, re.search(r"first loss (.*), ln V (.*)", printed).groups())
    assert math.isclose(first, ln_v, abs_tol=0.1)
    assert all(0.2 < float(loss) < 0.4 for loss in re.findall(r"loss ([\d.]+)", printed)[-2:])


def test_the_file_runs_with_any_one_bug(capsys):
    for name in plantable():
        assert "first loss" in printed_by(plant([name]).source, capsys, steps=1), name


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_file_runs_to_its_end(seed, capsys):
    assert len(printed_by(make(seed).source, capsys).splitlines()) == 12


@pytest.mark.parametrize("round", one_in(3, zip(rounds_with_every_bug())), ids=lambda round: round.bugs[0].id)
def test_every_bug_is_detected_by_its_behaviour(round, marked):
    # Adding to a part's docstring makes it run. No crash may show, since that would point at the bug.
    touches = [(text := settings()["parts"][bug.part], f"{text} Checked.") for bug in round.bugs]
    assert marked(round, *touches) == Marking([], ids(round))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_fix_earns_its_own_bug_and_no_other(seed, marked):
    round = make(seed)
    assert marked(round, source=round.source + TOUCH_ALL, seed=seed) == Marking([], ids(round))
    for name in ids(round):
        others = [other for other in ids(round) if other != name]
        assert marked(round, source=plant(others).source, seed=seed) == Marking([name], others)
    assert marked(round, source=RIGHT, seed=seed) == Marking(ids(round), [])


def test_an_untouched_file_scores_nothing_and_needs_no_grading():
    round = make(5)
    assert mark(round, round.source.encode(), pytest.fail, 1) == Marking([], ids(round))


def test_a_right_file_takes_one_request_even_when_every_part_is_run(host):
    requests, round = [], make(5)

    def counted(request):
        requests.append(request)
        return host.grade(request)

    assert mark(round, (RIGHT + TOUCH_ALL).encode(), counted, 1) == Marking(ids(round), [])
    assert [set(request.steps) for request in requests] == [{kata.id for kata in parts().values()}]


def test_a_fix_counts_behind_a_failing_part_of_the_same_step(marked):
    round = plant(["temperature-multiplies", "crop-keeps-start"])
    marking = marked(round, ("logits * temperature", "logits - temperature"), (":context]", "-context:]"))
    assert marking == Marking(["crop-keeps-start"], ["temperature-multiplies"])


def without(part, round):
    return definitions(round.source)[part], ""


def test_fixes_in_the_candidates_own_style_count(marked):
    round = plant(["mask-one-ahead", "no-scale", "relu", "post-norm"])
    block = """class Block(nn.Module):
    def __init__(self, d, h):
        super(Block, self).__init__()
        self.halves = nn.ModuleList([prenorm(d, CausalSelfAttention(d, h)), prenorm(d, FeedForward(d))])

    def forward(self, x):
        print(x.shape)
        for half in self.halves:
            x = x + half(x)
        return x

def prenorm(d, layer):
    return nn.Sequential(nn.LayerNorm(d), layer)
"""
    edits = [
        ("import random\n", "import random\nimport numpy as np\nPOWER = -0.5\n"),
        ("torch.ones(size, size, dtype=torch.bool).tril(1)", "torch.from_numpy(np.tri(size, dtype=bool))"),
        ("q @ k.transpose(-2, -1)", "torch.einsum('...id,...jd->...ij', q, k) * q.shape[-1] ** POWER"),
        ("F.relu(self.up(x))", "F.gelu(self.up(x), approximate='tanh')"),
        (definitions(round.source)["Block"], block),
    ]
    assert marked(round, *edits) == Marking(ids(round), [])


@pytest.mark.parametrize("delete", [True, False])
def test_a_helper_may_be_inlined_while_its_caller_keeps_a_bug(delete, marked):
    round = plant(["fills-with-zero", "no-scale"])
    edits = [("masked_softmax(scores, mask)", "scores.masked_fill(~mask, -math.inf).softmax(-1)")]
    edits += [without("masked_softmax", round)] * delete
    assert marked(round, *edits) == Marking(["fills-with-zero"], ["no-scale"])


def test_inlining_a_helper_with_its_bug_earns_nothing_and_costs_nothing(marked):
    round = plant(["fills-with-zero"])
    inlined = ("masked_softmax(scores, mask)", "scores.masked_fill(~mask, 0.0).softmax(-1)")
    assert marked(round, inlined, without("masked_softmax", round)) == Marking([], ids(round))


def test_a_helper_may_be_renamed(marked):
    round = plant(["mask-transposed"])
    assert marked(round, source=RIGHT.replace("causal_mask", "past")) == Marking(ids(round), [])


@pytest.mark.parametrize("parameter", ["device=None", "device"])
def test_a_helper_may_gain_an_argument_while_its_caller_keeps_a_bug(parameter, marked):
    round = plant(["mask-transposed", "heads-merged-without-transpose"])
    edits = [("size: int) ->", f"size: int, {parameter}) ->"), (").triu()", ", device=device).tril()")]
    marking = marked(round, *edits, ("causal_mask(T).to(x.device)", "causal_mask(T, x.device)"))
    assert marking == Marking(["mask-transposed"], ["heads-merged-without-transpose"])


def test_a_bug_may_be_put_right_in_its_only_caller(marked):
    round = plant(["no-scale"])
    assert marked(round, ("attention(q, k, v, mask)", "attention(q / hs**0.5, k, v, mask)")) == Marking(ids(round), [])


def test_main_is_not_run_even_without_its_guard(marked):
    round = make(4)
    edits = [('if __name__ == "__main__":\n    main()', "main()"), ("torch.set_num_threads(1)", "1 / 0")]
    assert marked(round, *edits, source=RIGHT) == Marking(ids(round), [])


def test_breaking_a_healthy_part_is_reported_beside_the_fix(marked):
    round = plant(["no-zero-grad"])
    marking = marked(round, ("F.gelu", "F.relu"), without("evaluate", round), source=RIGHT)
    assert marking.fixed == ids(round)
    assert [words.split()[0] for words in marking.broken] == ["`FeedForward`", "`evaluate`"]
    assert "ReLU" in marking.broken[0]


def test_a_crash_shows_the_candidates_line_and_no_diagnosis(marked):
    round = plant(["heads-merged-without-transpose"])
    marking = marked(round, ("out.reshape(", "out.transpose(1, 2).view("))
    [crash] = marking.crashes
    assert marking.missed == ids(round)
    assert crash.startswith("RuntimeError: view size")
    assert f"{FILE}, line {round.bugs[0].lines[0]}, in forward\n    out = out.transpose(1, 2).view(" in crash
    assert "step3" not in crash and "_right" not in crash


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "is missing"),
        (b"def broken(:\n", "line 1: SyntaxError"),
        (b"x = 1\0", "null bytes"),
        (RIGHT.encode("utf-16"), "UTF-16"),
        (b"#" * 300_000, "larger than the limit"),
        (make(2).source.encode() + b"import no_such_library\n", "no_such_library"),
        (make(2).source.encode() + b"from _right_parts import *\n", "_right_parts"),
        (RIGHT.encode() + b"1 / 0\n", "ZeroDivisionError"),
    ],
    ids=["missing", "syntax", "null", "utf-16", "huge", "import", "borrowed", "crash"],
)
def test_a_file_that_cannot_run_scores_nothing_and_says_why(source, words, host):
    round = make(2)
    marking = mark(round, source, host.grade, 1)
    assert (marking.fixed, marking.missed, marking.broken) == ([], ids(round), [])
    assert words in marking.problem and "step" not in marking.problem
