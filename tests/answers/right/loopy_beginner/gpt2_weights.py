import torch

from step5_model import GPT


def load_gpt2(tensors, heads):
    width = len(tensors["ln_f.bias"])
    layers = (len(tensors) - 4) // 13
    model = GPT(len(tensors["wte.weight"]), len(tensors["wpe.weight"]), width, heads, layers)
    model.words.weight = torch.nn.Parameter(tensors["wte.weight"])
    model.output.weight = model.words.weight
    model.places.weight = torch.nn.Parameter(tensors["wpe.weight"])
    todo = [(model.last_norm, "ln_f", 0, width)]
    for i in range(layers):
        block = getattr(model, "block" + str(i))
        start = "h." + str(i) + "."
        todo.append((block.norm, start + "ln_1", 0, width))
        todo.append((block.other_norm, start + "ln_2", 0, width))
        todo.append((block.attention.linear3, start + "attn.c_attn", 0, width))
        todo.append((block.attention.linear2, start + "attn.c_attn", width, 2 * width))
        todo.append((block.attention.linear1, start + "attn.c_attn", 2 * width, 3 * width))
        todo.append((block.attention.linear4, start + "attn.c_proj", 0, width))
        todo.append((block.feedforward.big, start + "mlp.c_fc", 0, 4 * width))
        todo.append((block.feedforward.small, start + "mlp.c_proj", 0, width))
    for layer, name, a, z in todo:
        weight = tensors[name + ".weight"][..., a:z]
        if len(weight.shape) == 2:
            weight = torch.transpose(weight, 0, 1)
        layer.weight = torch.nn.Parameter(weight.clone())
        layer.bias = torch.nn.Parameter(tensors[name + ".bias"][a:z].clone())
    return model
