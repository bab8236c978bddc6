"""Counts as it goes, divides the gradients at the end, and clears them after the step."""

import torch


def accumulated_step(model, optimizer, micro_batches):
    seen, nats = 0, []
    for inputs, labels in micro_batches:
        real = labels >= 0
        if not real.any():
            continue
        log_probs = torch.log_softmax(model(inputs)[real], -1)
        surprise = -log_probs[torch.arange(len(log_probs)), labels[real]].sum()
        surprise.backward()
        nats.append(surprise)
        seen += len(log_probs)
    for group in optimizer.param_groups:
        for p in group["params"]:
            p.grad /= seen
    optimizer.step()
    model.zero_grad(set_to_none=False)
    return float(torch.stack(nats).sum().detach() / seen)
