"""The design choices that a traced pass shows, and the parameters by part."""

from gptkata.grader.engine.judge.audit.inquiry import Crashed, Inquiry


def describe(inquiry: Inquiry) -> None:
    try:
        survey = inquiry.survey
    except Crashed:  # the checks that needed it have said so
        return
    audit, operations = inquiry.audit, set(survey["operations"])
    audit.parameters = survey["counts"]
    audit.tied = None if survey["returns the stream"] or not survey["width"] else survey["tied"]
    if audit.tied is False:
        inquiry.note("untied", "The head is not tied to the token table. GPT-2 ties them.")
    if built_in := next((each["built_in"] for each in survey["attentions"] if each["built_in"]), ""):
        inquiry.note(
            "built-in-attention", f"Attention comes from `{built_in}`. An interviewer may want it written out."
        )
    if not operations & {"gelu", "tanh", "erf"}:
        for operation, name in (("silu", "SiLU"), ("relu", "ReLU")):
            if operation in operations:
                inquiry.note("activation", f"The activation is {name}. GPT-2 uses GELU.")
    if "rms_norm" in operations or any("rms" in name.lower() for name in survey["classes"]):
        inquiry.note("rms-norm", "The norms are RMSNorm. GPT-2 uses LayerNorm.")
    if survey["unbiased variance"]:
        inquiry.note("unbiased-variance", "A norm divides its variance by n - 1, where LayerNorm divides by n.")
    if inquiry.model["convention"]["last_only"]:
        inquiry.note("last-position-only", "It predicts from the last position only, so a window teaches it one token.")
