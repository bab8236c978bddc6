import numpy as np


def count_parameters(vocab_size, context, width, layers, tied=True):
    d = width
    sizes = np.array(
        [vocab_size * d, context * d, 2 * d, (d + 1) * d, (d + 1) * 4 * d, (4 * d + 1) * d], dtype=np.int64
    )
    counts = np.array([1 if tied else 2, 1, 2 * layers + 1, 4 * layers, layers, layers], dtype=np.int64)
    return int(sizes @ counts)
