def count_parameters(vocab_size, context, width, layers, tied=True):
    total = vocab_size * width
    total += context * width
    for layer in range(layers):
        for norm in range(2):
            total += width + width
        for projection in ["q", "k", "v", "out"]:
            total += width * width + width
        total += width * (4 * width) + 4 * width
        total += (4 * width) * width + width
    total += width + width
    if tied == False:
        total += vocab_size * width
    print("total =", total)
    return total
