def count_parameters(vocab_size, context, width, layers, tied=True):
    embeddings = vocab_size * width + context * width
    attn = 4 * (width * width + width)
    ffwd = width * 4 * width + 4 * width + 4 * width * width + width
    ln = 2 * width
    head = 0 if tied else vocab_size * width
    return embeddings + layers * (attn + ffwd + 2 * ln) + ln + head
