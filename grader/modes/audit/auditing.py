"""One audit, from the command or from an interview."""

import ast
from pathlib import Path

from gptkata.grader.engine.request import AuditOrder, Request
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.audit import neighbours, scripts
from gptkata.grader.modes.practice.checking import Grade
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.audit import Audit


def audit_sources(sources: dict[str, str], order: AuditOrder, seed: int, grade: Grade) -> Audit:
    submission = Submission({name: text.encode(errors="replace") for name, text in sources.items()})
    return Audit.from_dict(grade(Request([], submission, seed, audit=order)).audit or {})


def audit_file(path: Path, seed: int, grade: Grade, model: str = "", build: str = "") -> Audit:
    """A file that can't be read gives an audit with a `problem`, like one whose model can't be built."""
    try:
        ast.parse(build.strip() or "None", mode="eval")
    except SyntaxError, ValueError:
        raise UsageProblem('--build takes one Python expression, such as "GPT(Config(vocab_size=65))".') from None
    try:
        script = scripts.read(path)
    except UsageProblem as problem:
        return Audit(path.name, seed, str(problem))
    name, sources, imports = neighbours.gather(path, script)
    audit = audit_sources(sources, AuditOrder(name, imports, script.cells, model, build.strip()), seed, grade)
    if audit.problem:
        audit.problem = "\n".join([*script.left_out, audit.problem])
    else:
        audit.choices += script.left_out
    return audit
