import torch


def quantize(weight):
    ints = torch.empty(weight.shape, dtype=torch.int8)
    steps = []
    for i, row in enumerate(weight.tolist()):
        step = max(max(row), -min(row)) / 127 + 1e-8
        ints[i] = torch.tensor([round(value / step) for value in row]).clamp(-128, 127)
        steps.append(step)
    return ints, torch.tensor(steps)


def int8_linear(x, ints, scales, bias=None):
    weight = torch.einsum("oi,o->oi", ints.float(), scales)
    return torch.nn.functional.linear(x, weight, bias)
