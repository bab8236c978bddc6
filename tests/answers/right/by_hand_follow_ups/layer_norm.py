"""The chain rule one node at a time, on a matrix of rows, with nothing simplified."""

import torch


def layer_norm(x, weight, bias, eps=1e-5):
    var, mu = torch.var_mean(x, -1, unbiased=False, keepdim=True)
    return torch.addcmul(bias, (x - mu) * torch.rsqrt(var + eps), weight)


def layer_norm_backward(grad_out, x, weight, eps=1e-5):
    d = x.shape[-1]
    rows, dy = x.reshape(-1, d), grad_out.reshape(-1, d)
    diff = rows - rows.sum(1)[:, None] / d
    var = (diff**2).sum(1)[:, None] / d
    inv = (var + eps) ** -0.5
    dnorm = dy * weight
    dvar = -0.5 * inv**3 * (dnorm * diff).sum(1)[:, None]
    ddiff = dnorm * inv + dvar * 2 * diff / d
    dmu = -ddiff.sum(1)[:, None]
    dx = ddiff + dmu / d
    return [dx.view_as(x), torch.einsum("nd,nd->d", dy, diff * inv), dy.sum(0)]
