from torch.nn import functional as F


def swiglu(x, w_gate, w_up, w_down):
    return F.linear(F.silu(F.linear(x, w_gate)) * F.linear(x, w_up), w_down)


def hidden_width(width, multiple):
    return -(-8 * width // (3 * multiple)) * multiple
