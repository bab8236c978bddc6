import json
import os
import shutil
import subprocess
import sys

from support import SOLUTIONS, gptkata, write_workspace

from gptkata.grader.engine.kata import KIT


def test_an_installed_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(KIT, source, ignore=shutil.ignore_patterns(".*", "workspace", "build", "*.egg-info"))
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
        source,
    ]
    subprocess.run(install, check=True)
    assert {path.name for path in site.iterdir() if "dist-info" not in path.name} == {"gptkata", "bin"}

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site), "CI": "true"}}
    where = subprocess.check_output([sys.executable, "-c", "import gptkata; print(gptkata.__file__)"], **options)
    assert where.decode().startswith(str(site))
    assert gptkata("init", **options).returncode == 0
    wrong = {"step2_mask.py": SOLUTIONS["step2_mask.py"].replace("tril", "triu")}
    write_workspace(tmp_path / "workspace", SOLUTIONS | wrong)
    steps = json.loads(gptkata("check", "--json", "--report", "page.html", **options).stdout)["steps"]
    assert [step["checks"][0]["mistake"] for step in steps if step["status"] != "pass"] == ["mask-transposed"]
    assert "<svg" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "The idea" in gptkata("show", **options).stdout
    assert "lab-attention.html" in gptkata("lab", "attention", "--steps", 1, "--predict", "a", **options).stdout
