import torch


def quantize(weight):
    scales = weight.abs().amax(1).clamp(min=1e-8) / 127
    return (weight / scales[:, None]).round().to(torch.int8), scales


def int8_linear(x, ints, scales, bias=None):
    return torch.nn.functional.linear(x, ints * scales[:, None], bias)
