from step5_model import GPT

RENAMED = {"wte": "tok", "wpe": "pos", "ln_f": "norm", "ln_1": "norm1", "ln_2": "norm2"}
RENAMED |= {"attn.c_proj": "attn.wo", "mlp.c_fc": "mlp.up", "mlp.c_proj": "mlp.down"}


def load_gpt2(tensors, heads):
    state, blocks = {}, set()
    for key, value in tensors.items():
        if key.endswith(".attn.bias"):
            continue
        name, kind = key.rsplit(".", 1)
        prefix = ""
        if name.startswith("h."):
            _, number, name = name.split(".", 2)
            blocks.add(number)
            prefix = f"stack.{number}."
            value = value.t()
        if name == "attn.c_attn":
            for role, part in zip("qkv", value.chunk(3)):
                state[f"{prefix}attn.w{role}.{kind}"] = part
        else:
            state[f"{prefix}{RENAMED[name]}.{kind}"] = value
    state["unembed.weight"] = state["tok.weight"]
    model = GPT(len(state["tok.weight"]), *state["pos.weight"].shape, heads, len(blocks))
    model.load_state_dict(state)
    return model.eval()
