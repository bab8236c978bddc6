import math


def flops_per_token(vocab_size, context, width, layers, training=False):
    T, d = context, width
    block = [(T, d, 3 * d), (T, d, T), (T, T, d), (T, d, d), (T, d, 4 * d), (T, 4 * d, d)]
    products = block * layers + [(T, d, vocab_size)]
    if training:
        products += [(m, n, k) for m, k, n in products] + [(k, m, n) for m, k, n in products]
    return sum(2 * math.prod(sizes) for sizes in products) // T
