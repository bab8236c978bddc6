import torch


def layer_norm(x, weight, bias, eps=1e-5):
    var, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
    return torch.addcmul(bias, (x - mean) / torch.sqrt(var + eps), weight)


def layer_norm_backward(grad_out, x, weight, eps=1e-5):
    d = x.shape[-1]
    dx, dw, db = [], 0, 0
    for g, row in zip(grad_out.reshape(-1, d).double(), x.reshape(-1, d).double()):
        sigma = (row.var(unbiased=False) + eps).sqrt()
        z = (row - row.mean()) / sigma
        jacobian = (torch.eye(d, dtype=z.dtype) - 1 / d - torch.outer(z, z) / d) / sigma
        dx.append(jacobian @ (g * weight))
        dw, db = dw + g * z, db + g
    return torch.stack(dx).view(x.shape), dw, db
