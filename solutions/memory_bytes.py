"""The bytes of a KV cache, and of a model in training."""


def kv_cache_bytes(
    batch: int, tokens: int, layers: int, width: int, heads: int, kv_heads: int, number_bytes: int
) -> int:
    head_size = width // heads
    per_token = 2 * layers * kv_heads * head_size  # a key and a value
    return batch * tokens * per_token * number_bytes


def training_bytes(parameters: int, trainable: int, number_bytes: int, optimizer_states: int) -> int:
    weights = parameters * number_bytes
    gradients = trainable * number_bytes
    states = trainable * optimizer_states * 4
    master = trainable * 4 if number_bytes < 4 else 0
    return weights + gradients + states + master
