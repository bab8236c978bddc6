def kv_cache_bytes(batch, tokens, layers, width, heads, kv_heads, number_bytes):
    return 2 * batch * tokens * layers * kv_heads * (width // heads) * number_bytes


def training_bytes(parameters, trainable, number_bytes, optimizer_states):
    return (parameters + trainable) * number_bytes + 4 * trainable * (optimizer_states + (number_bytes < 4))
