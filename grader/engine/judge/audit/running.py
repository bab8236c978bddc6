"""Runs one audit against one worker."""

from gptkata.grader.engine.host.pool import Worker
from gptkata.grader.engine.judge.audit import (
    attention,
    dependence,
    design,
    learning,
    loading,
    outputs,
    sampling,
    wiring,
)
from gptkata.grader.engine.judge.audit.inquiry import Check, Crashed, Inquiry, Unchecked
from gptkata.grader.engine.judge.session import Conversation
from gptkata.grader.engine.request import AuditOrder, Request
from gptkata.grader.engine.worker.audit import probes
from gptkata.grader.results.audit import Audit, AuditCheck

# A cause comes before its symptoms, so that each fault is reported where it is clearest.
CHECKS = [
    outputs.shapes,
    outputs.finite,
    outputs.raw_logits,
    dependence.rows_apart,
    dependence.no_future,
    attention.softmax_axis,
    attention.scale,
    dependence.uses_the_past,
    dependence.uses_order,
    wiring.all_learn,
    wiring.none_shared,
    wiring.residual,
    wiring.feed_forward,
    outputs.repeatable,
    learning.first_loss,
    learning.own_loss,
    sampling.generate,
    learning.overfits,
]


def _run(check: Check, inquiry: Inquiry) -> None:
    result = AuditCheck(check.id, check.name, "pass")
    inquiry.audit.checks.append(result)
    try:
        if inquiry.conversation.lost:
            raise Unchecked("An earlier check had to be stopped.")
        check.run(inquiry)
        return
    except Unchecked as unchecked:
        reason = str(unchecked)
    except Crashed as crashed:
        reason = inquiry.describe(crashed.crash, "during this check")
    if result.status == "pass":
        result.status, result.reason, result.measured = "unchecked", reason, ""


def run_audit(worker: Worker, request: Request, order: AuditOrder) -> Audit:
    files, conversation = request.submission.files, Conversation(worker, request.limits)
    job = {"module": probes.__name__, "files": files, "lent": {}, "probes": b"", "forbidden": order.forbidden}
    conversation.send(job)
    conversation.receive()
    inquiry = Inquiry(conversation, order, files, request.seed)
    loading.load(inquiry, request.limits.import_cpu_seconds)
    if not inquiry.audit.problem:
        for check in CHECKS:
            _run(check, inquiry)
        design.describe(inquiry)
    return inquiry.audit
