import math


def kv_cache_bytes(batch, tokens, layers, width, heads, kv_heads, number_bytes):
    return math.prod([layers, 2, batch, tokens, width, kv_heads, number_bytes]) // heads


def training_bytes(parameters, trainable, number_bytes, optimizer_states):
    parts = {"frozen": (parameters - trainable) * number_bytes, "trained": 2 * trainable * number_bytes}
    parts["states"] = 4 * optimizer_states * trainable
    if number_bytes == 2:
        parts["master"] = 4 * trainable
    print(parts)
    return sum(parts.values())
