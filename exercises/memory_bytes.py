"""Work out what fits on a GPU: the bytes of a KV cache, and of a model in training.

Both results are exact ints, in bytes.
"""


def kv_cache_bytes(
    batch: int, tokens: int, layers: int, width: int, heads: int, kv_heads: int, number_bytes: int
) -> int:
    """Return the size of the KV cache for `batch` sequences of `tokens` tokens each.

    In each layer, `heads` query heads share out the width. There are `kv_heads` key heads
    and as many value heads, each the size of a query head: fewer than `heads` in
    grouped-query attention. One cached number takes `number_bytes`.

    >>> kv_cache_bytes(batch=1, tokens=1024, layers=12, width=768, heads=12, kv_heads=12, number_bytes=2)
    37748736
    """
    raise NotImplementedError


def training_bytes(parameters: int, trainable: int, number_bytes: int, optimizer_states: int) -> int:
    """Return the memory for weights, gradients and optimizer, leaving activations out.

    Of all the `parameters`, `trainable` are trained and the rest are frozen. Weights and
    gradients take `number_bytes` each: 4 in float32, or 2 in mixed precision. The optimizer
    works in float32. For each weight that it updates it keeps `optimizer_states` numbers
    (2 for Adam, 0 for plain SGD) and, only in mixed precision, a master copy of the weight.

    >>> training_bytes(parameters=1000, trainable=1000, number_bytes=2, optimizer_states=2)
    16000
    """
    raise NotImplementedError
