from torch import nn

from step5_model import GPT


def put(layer, weight, bias):
    layer.weight.data = weight.T if isinstance(layer, nn.Linear) else weight
    layer.bias.data = bias


def load_gpt2(tensors, heads):
    def pair(name):
        return tensors[name + ".weight"], tensors[name + ".bias"]

    context, width = tensors["wpe.weight"].shape
    layers = sum(name.endswith("ln_1.weight") for name in tensors)
    gpt = GPT(tensors["wte.weight"].shape[0], context, width, heads, layers)
    gpt.words = nn.Parameter(tensors["wte.weight"])
    gpt.places = nn.Parameter(tensors["wpe.weight"])
    put(gpt.final, *pair("ln_f"))
    for n, block in enumerate(gpt.stack):
        print("loading block", n)
        put(block.talk[0], *pair(f"h.{n}.ln_1"))
        put(block.think[0], *pair(f"h.{n}.ln_2"))
        put(block.talk[1].proj, *pair(f"h.{n}.attn.c_proj"))
        put(block.think[1][0], *pair(f"h.{n}.mlp.c_fc"))
        put(block.think[1][2], *pair(f"h.{n}.mlp.c_proj"))
        w, b = pair(f"h.{n}.attn.c_attn")
        w, b = w.reshape(width, 3, heads, -1), b.reshape(3, heads, -1)
        for i, head in enumerate(block.talk[1].heads):
            for j, layer in enumerate([head.query, head.key, head.value]):
                put(layer, w[:, j, i], b[j, i])
    return gpt
