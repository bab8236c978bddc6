"""Count a GPT's floating-point operations."""


def flops_per_token(vocab_size: int, context: int, width: int, layers: int, training: bool = False) -> int:
    d = width
    # Multiply-adds for one token. A weight matrix costs one for each of its entries.
    projections = 4 * d * d  # query, key, value, output
    attention = 2 * context * d  # the scores, then the sum of values; the heads share out d
    feed_forward = 2 * d * (4 * d)
    head = d * vocab_size
    forward = 2 * (layers * (projections + attention + feed_forward) + head)
    return 3 * forward if training else forward  # backward has two products for each forward one
