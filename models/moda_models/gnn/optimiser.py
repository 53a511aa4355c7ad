"""PyTorch's AdamW through its function. The class would import the compiler, which takes a second and 160 MB."""

from collections.abc import Callable, Iterable

import torch
from torch.optim.adamw import adamw


def adamw_step(parameters: Iterable[torch.Tensor], learning_rate: float) -> Callable[[], None]:
    """A function that moves the parameters by their gradients, with the defaults of `torch.optim.AdamW`."""
    weights = list(parameters)
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    counts = [each.new_zeros(()) for each in weights]

    @torch.no_grad()
    def step() -> None:
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in weights]
        adamw(
            weights,
            gradients,
            exp_avgs=means,
            exp_avg_sqs=squares,
            max_exp_avg_sqs=[],
            state_steps=counts,
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0.01,
            amsgrad=False,
            maximize=False,
            fused=True,
        )

    return step
