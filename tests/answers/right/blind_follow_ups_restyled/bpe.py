def as_chars(text):
    """One character for each id, so that str.replace can do the merging."""
    return text.encode("utf-8").decode("latin-1")


def train(text, vocab_size):
    chars, merges = as_chars(text), []
    for new in range(256, vocab_size):
        counts = {}
        for i in range(len(chars) - 1):
            counts[chars[i : i + 2]] = counts.get(chars[i : i + 2], 0) + 1
        if not counts:
            break
        best = max(sorted(counts), key=counts.get)
        print(f"merge {new}: {best!r} x{counts[best]}")
        chars = chars.replace(best, chr(new))
        merges.append((ord(best[0]), ord(best[1])))
    return merges


def encode(text, merges):
    rank = {pair: i for i, pair in enumerate(merges)}
    ids = list(bytes(text, "utf8"))
    while True:
        found = [(rank[pair], i) for i, pair in enumerate(zip(ids, ids[1:])) if pair in rank]
        if not found:
            return ids
        number, i = min(found)
        ids[i : i + 2] = [256 + number]


def decode(ids, merges):
    out, stack = bytearray(), ids[::-1]
    while stack:
        token = stack.pop()
        if token < 256:
            out.append(token)
        else:
            stack += reversed(merges[token - 256])
    return str(out, "utf-8", "replace")
