"""`gptkata audit` on files that follow no stub, and the scratch round that it judges."""

import json
import re
import shutil
import socket
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import SOLUTIONS, edited, gptkata

from gptkata.cli import main
from gptkata.grader.engine import warm
from gptkata.grader.engine.catalogue import apply_edits, mistakes_of
from gptkata.grader.engine.judge.audit.inquiry import known_faults
from gptkata.grader.engine.kata import KIT, find_kata
from gptkata.grader.modes.audit.auditing import audit_file
from gptkata.grader.modes.interview import finishing, running, snapshots
from gptkata.grader.modes.interview.plan import make_plan
from gptkata.grader.modes.interview.sheet import make_sheet

FILES = Path(__file__).parent / "audit_files"
EXPECTED = tomllib.loads((FILES / "expected.toml").read_text())
SMALL = (FILES / "one_letter.py").read_text()
LECTURE = (FILES / "lecture_globals.py").read_text()


@pytest.fixture
def audit(host, tmp_path):
    """audit(text) saves the text and audits it."""

    def audit(text, name="gpt.py", **flags):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return audit_file(tmp_path / name, 1, host.grade, **flags)

    return audit


@pytest.fixture
def command(host, monkeypatch):
    monkeypatch.setattr(warm, "grade", lambda request, cold=False: host.grade(request))
    return lambda *args: CliRunner().invoke(main, list(map(str, args)))


def statuses(result):
    return {check.id: check.status for check in result.checks}


def fault_ids(result):
    assert not result.problem
    return [fault.id for fault in result.faults]


def test_every_file_has_its_expectations():
    assert {path.name for path in FILES.iterdir() if path.suffix in (".py", ".ipynb")} <= set(EXPECTED)
    assert len(EXPECTED) >= 20


@pytest.mark.parametrize("seed, name", list(enumerate(EXPECTED)))
def test_each_fault_is_found_at_its_line_and_nothing_else_is(host, name, seed):
    result = audit_file(FILES / name, seed, host.grade)
    assert sorted(fault_ids(result)) == sorted(EXPECTED[name])
    for fault in result.faults:
        assert EXPECTED[name][fault.id] in fault.place.code
    if not EXPECTED[name]:  # a clean result must come from checks that were made
        assert {check.id for check in result.unchecked} <= {"own-loss", "generate", "scale", "feed-forward"}
        assert len(result.unchecked) <= 2 + 2 * (
            name in ("time_first.py", "step_by_step.ipynb", "project/scripts/chat.py")
        )


@pytest.mark.parametrize(
    "step, mistake",
    [
        ("step3", "mask-inverted"),
        ("step3", "peeks-one-ahead"),
        ("step3", "hidden-scores-zeroed"),
        ("step3", "mask-added-to-scores"),
        ("step3", "mask-after-softmax"),
        ("step3", "attends-only-to-self"),
        ("step3", "scale-by-length"),
        ("step3", "scale-without-root"),
        ("step3", "heads-merged-without-transpose"),
        ("step3", "gradient-cut"),
        ("step4", "no-residual"),
        ("step4", "in-place-on-the-graph"),
        ("step5", "no-positions"),
        ("step8", "prompt-never-grows"),
    ],
)
def test_the_catalogues_mistakes_are_named_across_files(audit, tmp_path, step, mistake):
    for name, text in edited(step, *mistakes_of(find_kata(step))[mistake].edits).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = audit("from step5_model import GPT\nfrom step8_sample import generate\n")
    assert fault_ids(result) == [mistake]
    assert result.faults[0].why == mistakes_of(find_kata(step))[mistake].why


def test_every_fault_that_a_check_names_has_an_explanation():
    source = "".join(path.read_text() for path in (KIT / "grader/engine/judge/audit").glob("*.py"))
    named = {*re.findall(r'fault\(\s*"([a-z-]+)"', source), *re.findall(r'return "([a-z]+-[a-z-]+)"', source)}
    assert len(named) > 20 and named <= set(known_faults())


def test_design_choices_are_notes(host):
    notes = {note.id for note in audit_file(FILES / "rotary_grouped.py", 1, host.grade).notes}
    assert notes == {"relative-positions", "rms-norm", "activation", "untied"}
    notes = {note.id for note in audit_file(FILES / "library_layers.py", 1, host.grade).notes}
    assert notes == {"post-norm", "built-in-attention", "activation", "untied"}


def test_parameters_are_counted_by_part_with_tying(audit, tmp_path):
    for name, text in SOLUTIONS.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = audit("from step5_model import GPT\n", build="GPT(94, 64, 96, 4, 4)")
    parts = {"token table": 9024, "position table": 6144, "attention": 148992, "feed-forward": 296832, "norms": 1728}
    assert (result.parameters, result.tied, result.status) == (parts, True, "pass")


def test_what_cannot_be_checked_is_not_passed(audit):
    result = audit(SMALL.replace("return s.u(x)", "return s.u(x)[:, -1]"))
    assert [statuses(result)[name] for name in ("no-future", "generate")] == ["unchecked"] * 2
    assert all(check.reason for check in result.unchecked) and not result.faults


def test_a_squashed_output_cannot_overfit(audit):
    assert fault_ids(audit(SMALL.replace("return s.u(x)", "return s.u(x).sigmoid()"))) == ["cannot-overfit"]


def test_a_fault_that_hangs_on_a_guessed_switch_is_not_reported(audit):
    text = apply_edits(SMALL, [("h, n):", "h, n, learned_positions: bool):\n        s.on = learned_positions")])
    result = audit(text.replace("s.e(i) + s.p[:, : i.size(1)]", "s.e(i) + s.p[:, : i.size(1)] if s.on else s.e(i)"))
    assert (fault_ids(result), statuses(result)["uses-order"]) == ([], "unchecked")


def test_other_classes_are_named_and_can_be_chosen(audit):
    text = (FILES / "scaled_by_width.py").read_text()
    assert "--model Bigram" in " ".join(audit(text).choices)
    assert fault_ids(audit(text, model="Bigram")) == ["ignores-earlier-tokens"]
    assert "Bigram, Head, Net" in audit(text, model="GTP").problem


def test_an_argument_that_cannot_be_guessed_asks_for_the_flag(audit):
    text = apply_edits(SMALL, [("h, n):", "h, n, recipe):\n        assert recipe == [1]")])
    assert '--build "M(v=65, t=32, d=48, h=4, n=2, recipe=...)"' in audit(text).problem
    assert audit(text, build="M(65, 32, 48, 4, 2, [1])").status == "pass"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("", "defines no PyTorch model"),
        ("from torch import nn\nclass Net(nn.Module):\n    def forward(self, x): return x\n", "--model Net"),
        ("x = 1\nclass GPT(:\n", "gpt.py, line 2"),
        ("Dear reader, this is a letter.\n", "not valid Python"),
        (bytes(range(256)) * 20, "not a text file"),
        ("x = 1\n" * 100_000, "limit of 512 KB"),
        (SMALL.replace("nn.Embedding(v, d)", "nn.Embeding(v, d)"), "s.e = nn.Embeding(v, d)"),
        (SMALL.replace("nn.Embedding(v, d)", "nn.Embedding(10**7, 10**4)"), "too large to audit"),
        (SMALL.replace("s.e(i) +", "s.e(input()) +"), "keyboard"),
        ("from absent import shuffle\n" + SMALL.replace("s.u(x)", "s.u(shuffle(x))"), "uses `absent.shuffle`"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_a_clear_message(audit, text, expected):
    result = audit(text)
    assert result.status == "error" and expected in result.problem and not result.checks


def test_a_damaged_notebook_is_refused_and_a_broken_cell_is_named(audit):
    assert "not a notebook" in audit('{"cells": 3}', "gpt.ipynb").problem
    cells = [{"cell_type": "markdown", "source": ""}, {"cell_type": "code", "source": "class GPT(nn.Module:"}]
    assert "Cell 2 was left out" in audit(json.dumps({"cells": cells}), "gpt.ipynb").problem


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_files_are_read_as_people_save_them(audit, encoding):
    text = f"!pip install torch\n# Un modèle très simple, écrit à la main\n{SMALL}".replace("\n", "\r\n")
    assert audit(text.encode(encoding), "my café.txt").status == "pass"


def test_nothing_is_written_or_downloaded(audit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        download = f"urllib.request.urlopen('http://127.0.0.1:{server.getsockname()[1]}/data', timeout=1).read()"
        # The model needs these names, so the statements do run.
        effects = f"import urllib.request\ntext = {download}\nlog = open({str(tmp_path / 'log.txt')!r}, 'w')\n"
        text = effects + SMALL.replace("return s.u(x)", "return s.u(x) if len(i) else (text, log)")
        text += f"\nM(9, 8, 8, 2, 1)\ntorch.save({{}}, {str(tmp_path / 'model.pt')!r})\nopen(__file__, 'w')\n"
        assert audit(text).status == "pass"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("gpt.py", text)]


def test_the_real_command_points_at_a_notebooks_cell(tmp_path):
    done = gptkata("audit", shutil.copy(FILES / "mask_thrown_away.ipynb", tmp_path), "--cold")
    assert done.returncode == 1, done.stderr
    for expected in ("Fault: the mask is not applied", "cell 8, line 10, in attention", "Not checked", "1 fault"):
        assert expected in done.stdout


def test_json_and_the_page_keep_users_text_as_text(command, tmp_path):
    path, page = tmp_path / "gpt.py", tmp_path / "audit.html"
    path.write_text(
        SMALL.replace("** -0.5 @ k.mT + s.m[:t, :t]).softmax(-1)", "@ k.mT + s.m[:t, :t]).softmax(-1)  # <b>\x1b")
    )
    done = command("audit", path, "--json", "--report", page, "--seed", 5)
    found = json.loads(done.stdout)
    assert (done.exit_code, found["status"], found["seed"], found["model"]) == (1, "fail", 5, "M")
    assert [(fault["check"], fault["module"]) for fault in found["faults"]] == [("scale", "a.0.1")]
    assert "&lt;b&gt;" in page.read_text() and "<b>" not in page.read_text()
    assert "<b>\\x1b" in command("audit", path).stdout


def test_exit_statuses(command, tmp_path):
    assert command("audit", FILES / "one_letter.py").exit_code == 0
    (empty := tmp_path / "empty.py").touch()
    done = command("audit", empty, "--json", "--report", tmp_path / "audit.html")
    assert (done.exit_code, json.loads(done.stdout)["status"]) == (2, "error")
    for flags in (["--report", empty], ["--build", "GPT("], ["--model", "A", "--build", "A()"]):
        assert command("audit", empty, *flags).exit_code == 2
    assert empty.read_text() == "" and command("audit", tmp_path / "absent.py").exit_code == 2


@pytest.fixture
def interview(tmp_path, monkeypatch):
    monkeypatch.setenv("GPTKATA_HOME", str(tmp_path / "register"))
    monkeypatch.setattr(snapshots, "start_in_background", lambda interview: None)
    monkeypatch.chdir(tmp_path)
    return running.start(make_plan("scratch", seed=1), tmp_path / "round")


def test_the_scratch_round_from_an_empty_file_to_full_marks(interview, host, command):
    path = interview.folder / "gpt.py"
    assert (path.read_text(), interview.plan.minutes) == ("", 45)
    assert running.check(interview, grade=host.grade)[0].status == "todo"
    assert "end of the interview" in command("audit", path).output

    path.write_text((FILES / "dataclass_fused.py").read_text())
    [verdict] = running.check(interview, grade=host.grade)
    assert verdict.status == "error" and "scaled_dot_product_attention is not allowed" in verdict.crashes[0]

    path.write_text(LECTURE.replace("k.shape[-1] ** -0.5", "C**-0.5"))
    [verdict] = running.check(interview, grade=host.grade)
    assert (verdict.status, verdict.crashes) == ("fail", [])
    hint, charged = running.hint(interview, grade=host.grade)
    assert charged == 1 and "dot product" in str(hint) and "width" not in str(hint)

    path.write_text(LECTURE)
    debrief = finishing.submit(interview, host.grade)
    assert debrief.score == 97 and [(each.id, each.fixed) for each in debrief.findings] == [("scale-by-width", True)]


def test_a_model_without_attention_earns_little(interview, host):
    bigram = (FILES / "scaled_by_width.py").read_text().partition("class Head")[0]
    (interview.folder / "gpt.py").write_text(bigram)
    assert finishing.submit(interview, host.grade).score == 10
    assert "Write a GPT" in str(make_sheet(interview.plan, "gptkata interview --round scratch"))
