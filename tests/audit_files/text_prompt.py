"""Everything lies inside main(). Sampling takes text, keeps the start of it, and the second skip is stale."""


def main():
    import torch
    import yaml
    from torch import nn

    cfg = yaml.safe_load(open("gpt.yaml"))
    stoi = {c: i for i, c in enumerate(sorted(set(open(cfg["path"]).read())))}

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            d = cfg["model"]["n_embd"]
            self.tok, self.pos = nn.Embedding(len(stoi), d), nn.Embedding(cfg["model"]["block_size"], d)
            self.qkv = nn.Linear(d, 3 * d)
            self.mlp = nn.Sequential(nn.Linear(d, 2 * d), nn.GELU(), nn.Linear(2 * d, d))
            self.head = nn.Sequential(nn.LayerNorm(d), nn.Linear(d, len(stoi)))

        def forward(self, ids):
            x = self.tok(ids) + self.pos(torch.arange(ids.size(1)))
            h = x + nn.functional.scaled_dot_product_attention(*self.qkv(x).chunk(3, -1), is_causal=True)
            return self.head(x + self.mlp(h))

    def generate_text(model, tokenizer, prompt, max_new_tokens=100):
        ids = tokenizer.encode(prompt)
        for _ in range(max_new_tokens):
            ids.append(model(torch.tensor([ids[: cfg["model"]["block_size"]]]))[0, -1].argmax().item())
        return tokenizer.decode(ids)


main()
