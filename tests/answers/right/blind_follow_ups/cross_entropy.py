def cross_entropy(logits, targets, ignore_index=-100, label_smoothing=0.0):
    keep = targets != ignore_index
    logp = logits[keep].log_softmax(-1)
    picked = logp.gather(1, targets[keep][:, None])[:, 0]
    return -((1 - label_smoothing) * picked + label_smoothing * logp.mean(-1)).mean()
