"""Finds out how a model wants to be called, by trying."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import nn

from .outline import Outline
from .sizes import Sizing
from .subject import MASK_FORMS, Convention, NotALanguageModel, Subject
from .tracing import Trace

_LONGEST = 256
_MOST_WORK = 10**9  # tokens times parameters, in a try after the first: a model that always crashes must do so soon


def _differ(one: torch.Tensor, other: torch.Tensor) -> bool:
    return not torch.allclose(one, other, 0, 1e-4 * float(one.nan_to_num(0, 0, 0).abs().max()))


def _shapes(subject: Subject, sizing: Sizing, tables: list[int]) -> Iterator[tuple[int, int]]:
    """First a B and T that can't be mistaken for another axis, then those that a model may be fixed to."""
    context = min(sizing.stated.get("context") or min(tables, default=_LONGEST), _LONGEST)
    widths = {size for weight in subject.as_built for size in weight.shape} - set(tables)
    lengths = [length for length in (7, 11, 5, 6) if length < context]
    length = next((each for each in lengths if all(size % each for size in widths)), lengths[0] if lengths else context)
    batch = 2 if 3 in (sizing.stated.get("heads"), length) else 3
    yield from ((batch, length), (batch, context), (length, length), (0, length), (1, length), (1, context))
    for size in sizing.batch_sizes:
        yield from ((size, length), (size, context))


def _conventions(subject: Subject, unbatched: bool) -> Iterator[Convention]:
    needs_mask = any(each.name == subject.mask_name and each.default is each.empty for each in subject.parameters)
    for mask in [None, *MASK_FORMS[1:] * needs_mask]:
        yield Convention(unbatched=unbatched, mask=mask)
        if subject.targets_name:
            yield Convention(with_targets=True, unbatched=unbatched, mask=mask)
            yield Convention(with_targets=True, from_loss=True, unbatched=unbatched, mask=mask)
    yield Convention(last_only=True, unbatched=unbatched)


def _first_that_runs(subject: Subject, sizing: Sizing) -> None:
    tables = [module.num_embeddings for module in subject.model.modules() if isinstance(module, nn.Embedding)]
    # A notebook's earlier cells may leave sizes behind that this model does not use.
    if not any(sizing.stated.get("vocab") in weight.shape for weight in subject.as_built):
        sizing.stated.pop("vocab", None)
    if (
        len(tables) == 2
        and tables[0] == sizing.stated.get("vocab")
        and sizing.stated.get("context", 0) < min(tables[1], 12)
    ):
        sizing.stated["context"] = tables[1]
    limits = sorted({rows for rows in (*tables, sizing.stated.get("vocab", 0)) if rows > 1} or {8}, reverse=True)
    errors: list[Exception] = []
    size = sum(weight.numel() for weight in subject.as_built)
    for batch, length in dict.fromkeys(_shapes(subject, sizing, tables)):
        if errors and (batch or 3) * length * size > _MOST_WORK:
            continue
        subject.shape = (batch or 3, length)
        for convention in _conventions(subject, unbatched=not batch):
            subject.convention = convention
            for subject.id_limit in limits:
                ids = torch.randint(min(subject.id_limit, 2), subject.shape)
                ids[0, -1] = subject.id_limit - 1
                subject.table_rows = sizing.stated.get("vocab") or subject.id_limit
                try:
                    subject.id_limit = min(subject.id_limit, max(subject.logits(ids).size(-1), 8))
                    return
                except Exception as error:
                    is_range = isinstance(error, IndexError) and subject.id_limit != limits[-1]
                    if not is_range:
                        errors.append(error)
                        break
    raise errors[0]


def _behaviour(subject: Subject, convention: Convention, outline: Outline) -> dict[str, bool] | None:
    """None if it does not run that way."""
    before, subject.convention = subject.convention, convention
    ids = subject.sample_ids(*subject.shape)
    ids[-1] = ids[0]

    def with_change(column: int) -> torch.Tensor:
        changed = ids.clone()
        changed[0, column] += 1 if ids[0, column] + 1 < subject.id_limit else -1
        torch.manual_seed(0)
        return subject.logits(changed)

    try:
        torch.manual_seed(0)
        with Trace(subject, outline, ids) as trace:
            base = subject.logits(trace.ids)
        late, early = with_change(-1), with_change(-2)
    except Exception:
        return None
    finally:
        subject.convention = before
    weights = [each["weights"] for each in trace.attentions if each.get("weights") is not None]
    return {
        "finite": bool(base.isfinite().all()),
        "rows apart": not _differ(base[1:], late[1:]) and not _differ(base[0], base[-1]),
        "uses the past": _differ(base[0, -1], early[0, -1]),
        "causal": not _differ(base[:, :-1], late[:, :-1]),
        "masked": bool(weights) and not weights[0].triu(1).any(),
    }


def _passes_mask(call: ast.Call, subject: Subject) -> bool:
    position = 1 + [each.name for each in subject.parameters].index(subject.mask_name or "")
    given = call.args[position : position + 1]
    given += [keyword.value for keyword in call.keywords if keyword.arg in (subject.mask_name, None)]
    return any(not isinstance(each, ast.Constant) or each.value is not None for each in given)


def _caller_masks(subject: Subject, outline: Outline) -> bool:
    """A model may leave the mask to its caller. That is a fault only if the file's own calls give none."""
    if not subject.mask_name:
        return False
    calls = outline.model_calls(type(subject.model).__name__)
    return not calls or any(_passes_mask(call, subject) for call in calls)


@torch.no_grad()
def discover(subject: Subject, sizing: Sizing, outline: Outline) -> None:
    required = [each.name for each in subject.parameters if each.default is each.empty]
    if any(re.search(r"(?i)^(tgt|trg|dec|memory|enc)(?!.*mask)", name) for name in required):
        raise NotALanguageModel("Its forward takes two sequences, so it is an encoder-decoder and not a GPT.")
    subject.set_mode(training=False)
    _first_that_runs(subject, sizing)
    subject.use_weights(0)
    plain = subject.convention
    as_is = _behaviour(subject, plain, outline)
    if plain.last_only or plain.unbatched or as_is and all(list(as_is.values())[:4]):
        return

    masks = MASK_FORMS if _caller_masks(subject, outline) else []
    if subject.mask_name and "mask" in subject.mask_name:
        masks = masks[1:]
    # A script that reads logits[:, -1] and never transposes its batches has rows first, whatever its model wants.
    samples_from_rows = re.search(r"\[:, *-\w", outline.text) and not re.search(
        r"\.t\(\)|transpose\(0, *1\)", outline.text
    )
    unpacking = r"(?i)\b(B|batch(_size)?), *\w+ *= *\w+\.(shape|size\(\))"
    rows_first = samples_from_rows or re.search(unpacking, outline.source_of(type(subject.model).__name__))
    best = list(as_is.values()) if as_is else []
    for time_first in (False, True)[: 1 if rows_first else 2]:
        for mask in dict.fromkeys([plain.mask, *masks]):
            convention = replace(plain, time_first=time_first, mask=mask)
            found = list((_behaviour(subject, convention, outline) or {}).values())
            if found > best and (not time_first or all(found[:3])):
                best, subject.convention = found, convention
            if best and all(best[:4]):
                return
