def linear_backward(grad_out, x, weight):
    rows = grad_out.flatten(0, -2)
    return grad_out @ weight, rows.T @ x.flatten(0, -2), rows.sum(0)
