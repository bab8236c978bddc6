def flops_per_token(vocab_size, context, width, layers, training=False):
    block = [(width, width)] * 4 + [(width, context), (context, width), (width, 4 * width), (4 * width, width)]
    total = 0
    for rows, columns in block * layers + [(width, vocab_size)]:
        total += rows * columns * (6 if training else 2)
    return total
