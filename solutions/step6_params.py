"""Step 6: count the parameters, as you would at a whiteboard."""


def count_parameters(vocab_size: int, context: int, width: int, layers: int, tied: bool = True) -> int:
    d = width
    tables = vocab_size * d + context * d
    norm = 2 * d  # a gain and a bias
    attention = 4 * (d * d + d)  # query, key, value, output
    feed_forward = (d * 4 * d + 4 * d) + (4 * d * d + d)
    block = attention + feed_forward + 2 * norm
    head = 0 if tied else vocab_size * d
    return tables + layers * block + norm + head
