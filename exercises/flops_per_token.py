"""Count a GPT's floating-point operations, as you would at a whiteboard."""


def flops_per_token(vocab_size: int, context: int, width: int, layers: int, training: bool = False) -> int:
    """Return the FLOPs that step 5's GPT spends on each token of a full context, as an exact int.

    That model looks its tokens up in a table, runs `layers` blocks, and ends with a head
    that gives every position `vocab_size` logits. A block has attention with four
    projections, and a feed-forward layer that goes to four times the width and back.

    Count matrix products only, at two FLOPs for each multiply-add. Lookups, biases, norms,
    GELU and softmax are free. Attention's own products count in full: every query meets
    all `context` keys and values, masked or not.

    That is the forward pass. With `training`, add the backward pass, which finds the
    gradients of both factors of every product. Nothing is recomputed, and the optimizer
    is free.

    >>> flops_per_token(94, 64, 96, 4)
    1001088
    """
    raise NotImplementedError
