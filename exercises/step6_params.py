"""Step 6: count the parameters, as you would at a whiteboard."""


def count_parameters(vocab_size: int, context: int, width: int, layers: int, tied: bool = True) -> int:
    """Return the size of step 5's GPT as an int, by arithmetic and without building a model.

    That model has a token table, a position table, `layers` blocks, a final LayerNorm
    and a head with no bias. A block has two LayerNorms, attention with four
    projections, and a feed-forward layer that goes to four times the width and back.
    Every linear layer in a block has a bias. With `tied`, the head is the token
    table; without, it is a matrix of its own.

    >>> count_parameters(94, 64, 96, 4)
    462720
    """
    raise NotImplementedError
