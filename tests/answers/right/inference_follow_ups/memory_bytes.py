import math

FLOAT32 = 4


def kv_cache_bytes(batch, tokens, layers, width, heads, kv_heads, number_bytes):
    keys = values = math.prod((batch, tokens, width)) * kv_heads // heads
    return sum(keys + values for _ in range(layers)) * number_bytes


def training_bytes(parameters, trainable, number_bytes, optimizer_states):
    kept = [number_bytes, number_bytes] + [FLOAT32] * optimizer_states
    if number_bytes != FLOAT32:
        kept.append(FLOAT32)
    return trainable * sum(kept) + (parameters - trainable) * number_bytes
