import torch


def quantize(weight):
    rows, scales = [], []
    for row in weight.tolist():
        scale = max(map(abs, row)) / 127 + 1e-6
        rows.append([round(value / scale) for value in row])
        scales.append(scale)
    return torch.tensor(rows, dtype=torch.int8), torch.tensor(scales)


def int8_linear(x, ints, scales, bias=None):
    out = torch.einsum("...i,oi->...o", x.double(), ints.double())
    out *= scales
    return out if bias is None else out + bias
