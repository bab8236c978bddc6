def normalise(x, eps):
    centred = x - x.mean(-1, keepdim=True)
    rstd = (centred.pow(2).mean(-1, keepdim=True) + eps).rsqrt()
    return centred * rstd, rstd


def layer_norm(x, weight, bias, eps=1e-5):
    return normalise(x, eps)[0] * weight + bias


def layer_norm_backward(grad_out, x, weight, eps=1e-5):
    xhat, rstd = normalise(x, eps)
    g = grad_out * weight
    dx = rstd * (g - g.mean(-1, keepdim=True) - xhat * (g * xhat).mean(-1, keepdim=True))
    return dx, (grad_out * xhat).flatten(0, -2).sum(0), grad_out.flatten(0, -2).sum(0)
