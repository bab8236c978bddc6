import step5_model


def put(layer, weight, bias):
    layer.weight.data = weight
    layer.bias.data = bias


def load_gpt2(tensors, heads):
    vocab_size, n_embd = tensors["wte.weight"].shape
    n_layer = 0
    while f"h.{n_layer}.attn.bias" in tensors:
        n_layer += 1
    model = step5_model.GPT(vocab_size, tensors["wpe.weight"].size(0), n_embd, heads, n_layer)
    print("loading", n_layer, "layers")
    model.lm_head.weight.data = tensors.pop("wte.weight")
    model.position_embedding_table.weight.data = tensors.pop("wpe.weight")
    put(model.ln_f, tensors["ln_f.weight"], tensors["ln_f.bias"])
    head_size = n_embd // heads
    for i, block in enumerate(model.blocks):

        def get(name, i=i):
            return tensors[f"h.{i}.{name}.weight"].t(), tensors[f"h.{i}.{name}.bias"]

        put(block.ln1, *get("ln_1"))
        put(block.ln2, *get("ln_2"))
        put(block.sa.proj, *get("attn.c_proj"))
        put(block.ffwd.net[0], *get("mlp.c_fc"))
        put(block.ffwd.net[2], *get("mlp.c_proj"))
        w, b = get("attn.c_attn")
        for j, head in enumerate(block.sa.heads):
            for r, layer in enumerate([head.query, head.key, head.value]):
                start = r * n_embd + j * head_size
                put(layer, w[start : start + head_size], b[start : start + head_size])
    return model
