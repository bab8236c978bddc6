"""The by-hand and training katas: their solutions against torch's own, and verdicts on answers of other kinds."""

import copy

import pytest
import torch
from support import ANSWERS, edited, files_in, messages
from torch import nn
from torch.nn import functional as F

from gptkata.solutions.adamw import AdamW
from gptkata.solutions.cross_entropy import cross_entropy
from gptkata.solutions.gelu_dropout import dropout, gelu
from gptkata.solutions.gradient_accumulation import accumulated_step
from gptkata.solutions.gradient_clipping import clip_gradients
from gptkata.solutions.layer_norm import layer_norm, layer_norm_backward
from gptkata.solutions.linear_backward import linear_backward
from gptkata.solutions.lr_schedule import learning_rate
from gptkata.solutions.rms_norm import rms_norm
from gptkata.solutions.stable_softmax import log_softmax, softmax

close = torch.testing.assert_close
OTHER_STYLE = files_in(ANSWERS / "right" / "by_hand_follow_ups")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def leaves(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_values_and_gradients(ours, theirs, inputs):
    close(ours, theirs)
    incoming = torch.randn_like(theirs)
    close(torch.autograd.grad(ours, inputs, incoming), torch.autograd.grad(theirs, inputs, incoming))


def twin_models():
    model = nn.Sequential(nn.Embedding(9, 6), nn.LayerNorm(6), nn.Linear(6, 9)).double()
    return model, copy.deepcopy(model)


@pytest.mark.parametrize("dim", [0, 1, -1])
@pytest.mark.parametrize(("ours", "theirs"), [(softmax, torch.softmax), (log_softmax, torch.log_softmax)])
def test_softmax_is_torchs(ours, theirs, dim):
    [x] = leaves((3, 4, 5))
    assert_same_values_and_gradients(ours(x, dim), theirs(x, dim), x)
    extreme = 3000 * torch.randn(3, 4, 5)
    extreme[1, 2, 3] = -torch.inf
    close(ours(extreme, dim), theirs(extreme, dim))


@pytest.mark.parametrize("smoothing", [0.0, 0.1, 1.0])
@pytest.mark.parametrize("ignored", [-100, 0, 6])
def test_cross_entropy_is_torchs(ignored, smoothing):
    [logits], targets = leaves((3, 5, 6)), torch.randint(6, (3, 5))
    targets[1, 2:] = ignored
    theirs = F.cross_entropy(logits.mT, targets, ignore_index=ignored, label_smoothing=smoothing)
    assert_same_values_and_gradients(cross_entropy(logits, targets, ignored, smoothing), theirs, logits)


@pytest.mark.parametrize("eps", [1e-5, 0.5])
def test_layer_norm_and_its_backward_pass_are_torchs(eps):
    x, weight, bias, incoming = leaves((2, 3, 7), 7, 7, (2, 3, 7))
    theirs = F.layer_norm(x, (7,), weight, bias, eps)
    close(layer_norm(x, weight, bias, eps), theirs)
    close(layer_norm_backward(incoming, x, weight, eps), torch.autograd.grad(theirs, (x, weight, bias), incoming))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_rms_norm_is_torchs(dtype):
    x, weight = (1000 * torch.randn(2, 3, 16)).to(dtype), torch.randn(16).to(dtype)
    theirs = F.rms_norm(x.double(), (16,), weight.double(), 1e-6).to(dtype)
    close(rms_norm(x, weight), theirs, rtol=4 * torch.finfo(dtype).eps, atol=0)


def test_gelu_is_torchs():
    [x] = leaves(200)
    assert_same_values_and_gradients(gelu(3 * x), F.gelu(3 * x), x)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("p", [0.0, 0.3, 1.0])
def test_dropout_gives_torchs_values_as_often(p, training):
    ones = torch.ones(100_000)
    ours, theirs = dropout(ones, p, training), F.dropout(ones, p, training)
    close(ours.unique(), theirs.unique())
    assert ours.mean().item() == pytest.approx(theirs.mean().item(), abs=0.02)


@pytest.mark.parametrize("leading", [(1,), (2, 3, 4)])
def test_the_linear_backward_pass_is_autograds(leading):
    x, weight, bias, incoming = leaves((*leading, 5), (6, 5), 6, (*leading, 6))
    theirs = torch.autograd.grad(F.linear(x, weight, bias), (x, weight, bias), incoming)
    close(linear_backward(incoming, x, weight), theirs)


@pytest.mark.parametrize("options", [{}, {"lr": 0.1, "betas": (0.8, 0.95), "eps": 0.01, "weight_decay": 0.3}])
def test_adamw_is_torchs(options):
    models, ids = twin_models(), torch.randint(9, (20,))
    for model, build in zip(models, (AdamW, torch.optim.AdamW), strict=True):
        optimizer = build(model.parameters(), **options)
        for step in range(12):
            optimizer.zero_grad()
            F.cross_entropy(model(ids), ids.roll(1)).backward()
            if step % 3 == 0:
                model[2].bias.grad = None
            optimizer.step()
    close(models[0].state_dict(), models[1].state_dict())


def test_the_schedule_is_torchs_linear_and_cosine_schedulers_in_a_row():
    schedulers = torch.optim.lr_scheduler
    high, low, warmup, total = 6e-4, 6e-5, 5, 30
    optimizer = torch.optim.SGD(leaves(1), lr=high)
    rise = schedulers.LinearLR(optimizer, 1 / warmup, total_iters=warmup - 1)
    fall = schedulers.CosineAnnealingLR(optimizer, total - warmup, low)
    both = schedulers.SequentialLR(optimizer, [rise, fall], [warmup])
    for step in range(total + 1):
        assert learning_rate(step, high, low, warmup, total) == pytest.approx(optimizer.param_groups[0]["lr"])
        optimizer.step()
        both.step()


@pytest.mark.parametrize("max_norm", [0.5, 1e4])
def test_clipping_is_torchs(max_norm):
    ours, theirs = models = twin_models()
    for model in models:
        model[1].bias.requires_grad_(False)
        model(torch.arange(9)).square().sum().backward()
    norm = nn.utils.clip_grad_norm_(theirs.parameters(), max_norm).item()
    assert clip_gradients(ours.parameters(), max_norm) == pytest.approx(norm)
    close([p.grad for p in ours.parameters()], [p.grad for p in theirs.parameters()])


def test_accumulating_gives_the_update_of_one_large_batch():
    ours, theirs = twin_models()
    pieces = [tuple(torch.randint(9, (2, *shape))) for shape in ((1, 7), (4, 3), (2, 2))]
    pieces[0][1][0, :3], pieces[2][1][:] = -100, -100
    ids, targets = (torch.cat([tensor.flatten() for tensor in column]) for column in zip(*pieces, strict=True))
    loss = F.cross_entropy(theirs(ids), targets)
    loss.backward()
    torch.optim.SGD(theirs.parameters(), lr=0.5).step()
    assert accumulated_step(ours, torch.optim.SGD(ours.parameters(), lr=0.5), pieces) == pytest.approx(loss.item())
    close(ours.state_dict(), theirs.state_dict())


SOFTMAX = "    exps = "
MASK = "torch.rand_like(x) >= p"
RMS = "wide.square().mean(dim=-1, keepdim=True)"
NORMED = "    x_hat, _ = "
GRAD_X = "(grad_hat - through_mean - through_variance) / std"

RIGHT = {
    "a detached maximum": ("stable_softmax", ("(x - x.amax(", "(x - x.detach().amax(")),
    "a guard in the divisor": ("stable_softmax", ("/ exps.sum(dim, keepdim=True)", "/ (exps.sum(dim, True) + 1e-9)")),
    "ignored targets swapped for class 0, then masked": (
        "cross_entropy",
        ("(dim=-1)[counted]", "(dim=-1).view(-1, logits.size(-1))"),
        ("targets[counted][:, None]", "(targets * counted).view(-1, 1)"),
        ("losses.mean()", "(losses * counted.view(-1)).sum() / counted.sum().clamp(min=1)"),
    ),
    "a mean of squares in float64": (
        "layer_norm",
        (
            "centred.square().mean(dim=-1, keepdim=True)",
            "(x.double()**2).mean(-1, True) - x.double().mean(-1, True)**2",
        ),
    ),
    "only the factor is cast back": (
        "rms_norm",
        ("wide * (mean_square + eps).rsqrt()", "x * (mean_square + eps).rsqrt().to(x.dtype)"),
    ),
    "the normal distribution's own cdf": (
        "gelu_dropout",
        ("x * chance_below", "x * torch.distributions.Normal(0, 1).cdf(x)"),
    ),
    "bernoulli draws": ("gelu_dropout", (MASK, "torch.empty_like(x).bernoulli_(1 - p)")),
    "a strict comparison": ("gelu_dropout", (">= p", "> p")),
    "einsum with an ellipsis": (
        "linear_backward",
        ("grad_rows.T @ x_rows", "torch.einsum('...o,...i->oi', grad_out, x)"),
    ),
    "torch's base class": (
        "adamw",
        ("class AdamW:", "class AdamW(torch.optim.Optimizer):"),
        ("list(params)", "list(params)\n        super().__init__(self.params, {})"),
        ("def zero_grad", "def unused"),
    ),
    "counts in float32 tensors": ("adamw", ("[0] * len(self.params)", "torch.zeros(len(self.params))")),
    "a cosine in float32": (
        "lr_schedule",
        ("import math", "import math, torch"),
        ("math.cos(math.pi * progress)", "torch.tensor(math.pi * progress).cos().item()"),
    ),
    "foreach operations": (
        "gradient_clipping",
        ("g *= max_norm / norm", "torch._foreach_mul_([g], max_norm / (norm + 1e-6))"),
    ),
    "one row at a time": (
        "gradient_accumulation",
        ("in micro_batches:", "in [row for x, y in micro_batches for row in zip(x.split(1), y.split(1))]:"),
    ),
}

# The mistake that must be named, or None where the catalogue has none that fits.
WRONG = {
    "a shift only when values are large": (
        "stable_softmax",
        None,
        ("(x - x.amax(dim, keepdim=True))", "(x - x.amax(dim, True) * (x.max() > 50))"),
    ),
    "-inf overwritten in x": (
        "stable_softmax",
        "argument-changed",
        (SOFTMAX, f"    x.data[x.isinf()] = -1e9\n{SOFTMAX}"),
    ),
    "softmin of the negative": (
        "stable_softmax",
        "stable-library-call",
        (SOFTMAX, f"    return torch.nn.functional.softmin(-x, dim)\n{SOFTMAX}"),
    ),
    "losses of zero taken as ignored": ("cross_entropy", None, ("losses.mean()", "losses[losses != 0].mean()")),
    "torch's loss on soft targets": (
        "cross_entropy",
        "xent-library-call",
        ("losses.mean()", "torch.nn.functional.cross_entropy(log_probs, log_probs.exp())"),
    ),
    "a variance that cancels on the way back": (
        "layer_norm",
        "ln-variance-cancels",
        ("    grad_hat = ", "    std = ((x**2).mean(-1, True) - x.mean(-1, True) ** 2 + eps).sqrt()\n    grad_hat = "),
    ),
    "instance norm": (
        "layer_norm",
        "ln-library-call",
        (NORMED, f"    torch.nn.functional.instance_norm(x[None])\n{NORMED}"),
    ),
    "forward-mode autograd": (
        "layer_norm",
        "ln-autograd",
        (GRAD_X, "torch.func.jvp(lambda x: _standardise(x, eps)[0], (x,), (grad_hat,))[1]"),
    ),
    "a length in float16": (
        "rms_norm",
        "rms-squares-in-half",
        (RMS, "x.norm(dim=-1, keepdim=True).float() ** 2 / x.size(-1)"),
    ),
    "one draw for the whole tensor": ("gelu_dropout", None, (MASK, "torch.rand(()) >= p")),
    "survivors written into x": ("gelu_dropout", "argument-changed", ("x * keep * scale", "x.mul_(keep * scale)")),
    "a vector-Jacobian product": (
        "linear_backward",
        "linear-autograd",
        ("grad_out @ weight ", "torch.autograd.functional.vjp(lambda x: x @ weight.T, x, grad_out)[1] "),
    ),
    "one list for both averages": ("adamw", None, ("self.v = [", "self.v = self.m = [")),
    "scalars left out": ("adamw", None, ("p.grad is None", "p.grad is None or p.ndim == 0")),
    "no decay for vectors": (
        "adamw",
        "adamw-only-matrices-decay",
        ("* self.weight_decay", "* self.weight_decay * (p.ndim > 1)"),
    ),
    "the length of a generator": ("gradient_clipping", None, ("    grads = ", "    len(params)\n    grads = ")),
    "rates rounded": (
        "lr_schedule",
        None,
        ("min_lr + height * (max_lr - min_lr)", "round(min_lr + height * (max_lr - min_lr), 5)"),
    ),
    "clipping as well": (
        "gradient_accumulation",
        None,
        ("    optimizer.step()", "    nn.utils.clip_grad_norm_(model.parameters(), 1.0)\n    optimizer.step()"),
    ),
}

# Mistakes are named by behaviour, so they must be named in an answer that is written differently too.
REPLANTED = {
    "stable-no-shift": ("stable_softmax", ("top + torch.log(torch.exp(rows - top)", "torch.log(torch.exp(rows)")),
    "xent-ignored-in-divisor": ("cross_entropy", ("weight.sum()", "len(y)")),
    "ln-unbiased-variance": ("layer_norm", ("unbiased=False", "unbiased=True")),
    "rms-summed": ("rms_norm", (" / len(weight)", "")),
    "dropout-not-scaled": ("gelu_dropout", (".div(1 - p)", "")),
    "linear-weight-gradient-transposed": ("linear_backward", ("dx, dw, db\n", "dx, dw.T, db\n")),
    "adamw-count-off-by-one": (
        "adamw",
        ("self.power1 = self.power2 = 1.0", "self.power1 = self.power2 = None"),
        ("s.power1 * b1, s.power2 * b2", "(s.power1 * b1, s.power2 * b2) if s.power1 else (1, 1)"),
    ),
    "schedule-starts-at-zero": ("lr_schedule", ("[1:]", "[:-1]")),
    "clipping-scales-up": ("gradient_clipping", ("max=1.0", "min=0.0")),
    "accum-never-cleared": ("gradient_accumulation", ("    model.zero_grad(set_to_none=False)\n", "")),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(grade, name):
    kata, *edits = RIGHT[name]
    step = grade(kata, edited(kata, *edits))
    assert step.status == "pass", messages(step)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_fails_and_gets_no_false_name(grade, name):
    kata, mistake, *edits = WRONG[name]
    step = grade(kata, edited(kata, *edits))
    assert step.status in ("fail", "error")
    assert list(step.mistakes) == ([mistake] if mistake else []), messages(step)


@pytest.mark.parametrize("mistake", REPLANTED)
def test_a_mistake_is_named_in_another_style(grade, mistake):
    kata, *edits = REPLANTED[mistake]
    step = grade(kata, edited(kata, *edits, base=OTHER_STYLE))
    assert list(step.mistakes) == [mistake], messages(step)
