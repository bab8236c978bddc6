import torch


def next_token_loss(logits, targets):
    log_p = logits - logits.logsumexp(-1, keepdim=True)
    delta = torch.nn.functional.one_hot(targets, logits.shape[-1]).to(logits.dtype)
    return -torch.einsum("btv,btv->", delta, log_p) / targets.numel()


def train_step(model, optimizer, x, y):
    theta = [p for p in model.parameters() if p.requires_grad]
    L = next_token_loss(model(x), y)
    for p, g in zip(theta, torch.autograd.grad(L, theta, allow_unused=True)):
        p.grad = None if g is None else g.contiguous().clone()
    optimizer.step()
    return float(L.detach())


def evaluate(model, batches):
    mode = model.training
    with torch.set_grad_enabled(False):
        X, Y = (torch.cat(part) for part in zip(*batches))
        L = next_token_loss(model.train(False)(X), Y)
    model.train(mode)
    return L.item()
