import torch


def swiglu(x, w_gate, w_up, w_down):
    gate, up = torch.einsum("...d,nfd->n...f", x, torch.stack([w_gate, w_up]))
    return torch.einsum("...f,df->...d", gate * up * (1 + torch.tanh(gate / 2)) / 2, w_down)


def hidden_width(width, multiple):
    f = multiple
    while 3 * width * f < 8 * width * width:
        f += multiple
    return f
