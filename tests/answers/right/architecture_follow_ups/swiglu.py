import torch


def swiglu(x, w_gate, w_up, w_down):
    both = torch.einsum("...d,gfd->g...f", x.double(), torch.stack([w_gate, w_up]).double())
    opened = both[0] / (1 + torch.exp(-both[0]))
    return torch.einsum("...f,...f,df->...d", opened, both[1], w_down.double())


def hidden_width(width, multiple):
    hidden = int(2 * (4 * width) / 3)
    while hidden % multiple:
        hidden += 1
    return hidden
