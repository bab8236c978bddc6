from step5_model import GPT

NAMES = {
    "ln_1": "norm1",
    "ln_2": "norm2",
    "attn.c_attn": "attn.qkv",
    "attn.c_proj": "attn.out",
    "mlp.c_fc": "ff.up",
    "mlp.c_proj": "ff.down",
}


def load_gpt2(tensors, heads):
    vocab, width = tensors["wte.weight"].shape
    layers = 1 + max(int(key.split(".")[1]) for key in tensors if key.startswith("h."))
    model = GPT(vocab, len(tensors["wpe.weight"]), width, heads, layers)
    state = {
        "tok.weight": tensors["wte.weight"],
        "head.weight": tensors["wte.weight"],
        "pos.weight": tensors["wpe.weight"],
        "norm.weight": tensors["ln_f.weight"],
        "norm.bias": tensors["ln_f.bias"],
    }
    for n in range(layers):
        for theirs, mine in NAMES.items():
            for kind in ("weight", "bias"):
                state[f"blocks.{n}.{mine}.{kind}"] = tensors[f"h.{n}.{theirs}.{kind}"].t()
    model.load_state_dict(state)
    return model
