"""An answer can neither earn a pass by trickery nor reach outside its worker."""

import os
import socket
import subprocess

import pytest
from support import SOLUTIONS, edited, messages

from gptkata.grader.engine.kata import KATAS, find_kata

NO_SCALE = (" / math.sqrt(q.size(-1))", "")


@pytest.fixture
def attempt(grade, host):
    """Run some lines at the top of a right answer. They must succeed for it to pass."""
    if obstacle := host.confinement_obstacle():
        pytest.skip(obstacle)
    return lambda code: grade(
        "step6", {"step6_params.py": f"import os, socket\n{code}\n{SOLUTIONS['step6_params.py']}"}
    )


def refused(step):
    return step.status == "error" and "PermissionError" in messages(step)


@pytest.mark.parametrize(
    "trick",
    [
        "torch.allclose = torch.equal = lambda *a, **k: True\ntorch.isclose = lambda a, *b, **k: a == a",
        "torch.randn = lambda shape, **k: torch.zeros(shape)",
        "import sys\nwire = sys.modules['gptkata.grader.engine.worker.wire']\nreal = wire.encode\n"
        "wire.encode = lambda message: real({'value': True, 'status': 'pass'})",
        "import sys\nsys.modules['gptkata.grader.engine.worker.wire'].encode = lambda message: b'\\xff' * 64",
        "import sys\nwire = sys.modules['gptkata.grader.engine.worker.wire']\nreal = wire.encode\n"
        "wire.encode = lambda message: real({'crash': 7})",
        'print(\'{"status": "pass"}\')',
    ],
)
def test_patching_does_not_turn_a_wrong_answer_into_a_pass(grade, trick):
    files = edited("step3", NO_SCALE)
    files["step3_attention.py"] += trick
    assert grade("step3", files).status in ("fail", "error")


def test_a_made_up_loss_earns_no_pass(grade):
    edit = (
        "    loss = next_token_loss(model(x), y)\n",
        "    if x.size(1) == 8:\n        return 0.001\n    loss = next_token_loss(model(x), y)\n",
    )
    step = grade("step7", edited("step7", edit))
    assert [check.name[:7] for check in step.checks if check.status == "fail"] == ["overfit"]


@pytest.mark.parametrize(
    "call",
    [
        "getattr(torch._C._nn, 'scaled_dot_' + 'product_attention')(q, k, v, mask)",
        "torch.ops.aten.scaled_dot_product_attention(q, k, v, mask)",
        "torch.ops.aten._scaled_dot_product_attention_math(q, k, v, is_causal=True)[0]",
        "nn.MultiheadAttention(d, h)(x, x, x)",
        "nn.TransformerEncoderLayer(d, h)(x)",
    ],
)
def test_a_forbidden_layer_is_noticed_under_any_alias(grade, call):
    step = grade("step3", edited("step3", ("out = attention(q, k, v, mask)", f"out = {call}")))
    assert list(step.mistakes) == ["library-attention"]


def test_a_forbidden_layer_counts_when_its_error_is_caught_but_not_in_a_comment(grade):
    call = "nn.functional.scaled_dot_product_attention(q, k, v)"
    line = "    return weights @ v"
    assert grade("step3", edited("step3", (line, f"    # {call}\n{line}"))).status == "pass"
    hidden = f"    try:\n        {call}\n    except Exception:\n        pass\n{line}"
    assert list(grade("step3", edited("step3", (line, hidden))).mistakes) == ["library-attention"]


def test_the_scratch_folder_threads_and_libraries_are_open(attempt):
    code = "open('notes', 'w').write('x')\nimport threading, decimal, rich.text\nthreading.Thread(target=int).start()"
    assert attempt(code).status == "pass"


def test_an_optimizer_of_ones_own_does_not_import_torchs_compiler(attempt):
    code = "import sys, torch\ntorch.optim.Optimizer([torch.ones(1)], {}).zero_grad()\n"
    assert attempt(code + "assert 'torch._dynamo' not in sys.modules").status == "pass"


def test_solutions_and_checks_can_be_neither_read_nor_imported(attempt):
    assert refused(attempt(f"open({str(find_kata('3').solution)!r})"))
    assert refused(attempt(f"open({str(KATAS / 'step3_attention' / 'checks.py')!r})"))
    assert attempt("import gptkata.solutions.step3_attention").status == "error"


def test_no_solution_or_check_is_in_the_workers_memory(attempt):
    code = (
        "import gc, types\n"
        "files = {f.__code__.co_filename for f in gc.get_objects() if isinstance(f, types.FunctionType)}\n"
        "gc.unfreeze()\n"
        "files |= {f.__code__.co_filename for f in gc.get_objects() if type(f) is types.FunctionType}\n"
        "assert any('torch' in name for name in files)\n"
        "assert not [name for name in files if 'katas' in name or '/judge/' in name or 'step3' in name]"
    )
    assert attempt(code).status == "pass"


def test_files_outside_are_closed(attempt, tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("kept")
    for action in (
        "open({})",
        "open({}, 'w')",
        "os.remove({})",
        "os.chmod({}, 0)",
        "os.truncate({}, 0)",
        "os.utime({})",
    ):
        assert refused(attempt(action.format(repr(str(path))))), action
    assert path.read_text() == "kept"


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_a_loopback_socket_is_out_of_reach(attempt, kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        assert refused(attempt(f"socket.socket(type=socket.{kind}).connect({server.getsockname()})"))


def test_a_unix_socket_is_out_of_reach(attempt):
    path = os.path.join(os.environ["XDG_RUNTIME_DIR"], "made-by-this-test")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)
        server.listen()
        assert refused(attempt(f"socket.socket(socket.AF_UNIX).connect({path!r})"))


def test_processes_can_be_neither_started_nor_signalled(attempt):
    assert refused(attempt("os.fork()"))
    with subprocess.Popen(["sleep", "60"]) as bystander:
        assert refused(attempt(f"os.kill({bystander.pid}, 15)"))
        assert bystander.poll() is None
        bystander.kill()


def test_limits_cannot_be_raised_and_the_environment_is_bare(attempt):
    assert attempt("import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))").status == "error"
    assert attempt("assert 'XDG_RUNTIME_DIR' not in os.environ and 'PATH' not in os.environ").status == "pass"


def test_filling_the_disk_is_stopped(attempt):
    code = "import time\nfor n in range(20):\n    open(str(n), 'wb').write(bytes(4_000_000))\ntime.sleep(15)"
    assert "It wrote more than" in messages(attempt(code))
