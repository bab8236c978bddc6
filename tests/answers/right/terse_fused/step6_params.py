count_parameters = lambda vocab_size, context, width, layers, tied=True: (
    width * ((2 - tied) * vocab_size + context + 2 + layers * (12 * width + 13))
)
