def flops_per_token(vocab_size, context, width, layers, training=False):
    forward = 2 * (layers * (12 * width**2 + 2 * context * width) + width * vocab_size)
    return 3 * forward if training else forward
