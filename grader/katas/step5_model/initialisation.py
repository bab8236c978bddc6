"""Judges a new model's weights from a sample of each parameter."""

from collections.abc import Iterator

import torch

STD = 0.02
SLACK = 0.22  # 14 standard errors of a 2,048-value sample, and 6 for a normal cut at two deviations
Parameters = list[tuple[str, int, torch.Tensor]]  # role, size, sample


def _near(values: torch.Tensor, std: float) -> bool:
    return abs(float(values.std()) / std - 1) < SLACK and abs(float(values.mean())) < std / 5


def _is_matrix(role: str) -> bool:
    return not role.startswith(("norm", "other")) and not role.endswith("bias")


def _wrong_matrices(parameters: Parameters, layers: int) -> Iterator[tuple[str, torch.Tensor]]:
    for role, _, values in parameters:
        feeds_residual = role.startswith(("out", "down"))
        if _is_matrix(role) and not (_near(values, STD) or feeds_residual and _near(values, STD / (2 * layers) ** 0.5)):
            yield role, values


def _name(role: str) -> str:
    words = {"qkv": "query, key or value", "out": "attention output", "up": "feed-forward", "down": "feed-forward"}
    kind, *rest = role.split()
    return f"{words[kind]} {rest[1]} of block {rest[0]}" if kind in words else role


def _matrix_mistake(wrong: dict[str, torch.Tensor], width: int) -> str | None:
    default_std = (3 * width) ** -0.5  # nn.Linear draws uniformly within 1/√inputs
    tables = {role for role in wrong if role.endswith("table")}
    default_tables = {role for role in tables if _near(wrong[role], 1)}
    qkv = [values for role, values in wrong.items() if role.startswith("qkv")]
    default_linears = any(
        0.95 < values.abs().max() * width**0.5 < 1.001 and _near(values, default_std) for values in qkv
    )
    if default_linears:
        return "default-init" if default_tables else "linears-not-initialised"
    if default_tables and tables == set(wrong):
        return "tables-not-initialised"
    if set(wrong) <= {"token table", "head"} and all(_near(values, default_std) for values in wrong.values()):
        return "tied-after-init"
    if not any(values.any() for values in wrong.values()):
        return "zero-init"
    if all(_near(values - STD, STD) for values in wrong.values()):
        return "init-not-centred"
    return "wrong-init-std"


def fault(parameters: Parameters, width: int, layers: int) -> tuple[str, str | None] | None:
    """What is wrong, and the mistake's id."""
    if wrong := dict(_wrong_matrices(parameters, layers)):
        role = max(wrong, key=lambda role: float(wrong[role].std()))
        found = f"mean {float(wrong[role].mean()):.3f} and standard deviation {float(wrong[role].std()):.3g}"
        return f"The {_name(role)} starts with {found}.", _matrix_mistake(wrong, width)
    for role, _, values in parameters:
        if role.startswith("norm") and (values != float(role.endswith("weight"))).any():
            return f"The {role.split()[2]} of a LayerNorm starts at {float(values[0]):.3g}.", "norms-reinitialised"
        if role.endswith("bias") and values.any():
            return f"The {_name(role)} is not zero.", "biases-not-zeroed"
    starts = [tuple(values[:8].tolist()) for role, _, values in parameters if _is_matrix(role) and role != "head"]
    if len(set(starts)) < len(starts):
        return "Two of the model's matrices start with the same values.", "identical-layers"
    return None
