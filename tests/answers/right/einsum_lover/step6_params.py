from math import prod


def count_parameters(vocab_size, context, width, layers, tied=True):
    size = dict(v=vocab_size, t=context, d=width, f=4 * width, l=layers)
    tensors = "vd td d d " + "ld ld " * 2 + "ldd ld " * 4 + "ldf lf lfd ld" + ("" if tied else " dv")
    return sum(prod(size[axis] for axis in t) for t in tensors.split())
