def count_parameters(vocab_size, context, width, layers, tied=True):
    tables = vocab_size * width + context * width
    norm = 2 * width
    attn = 4 * (width * width + width)
    mlp = 8 * width * width + 4 * width + width
    block = 2 * norm + attn + mlp
    head = 0 if tied else vocab_size * width
    return tables + layers * block + norm + head
