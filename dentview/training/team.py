"""The processes that torchrun starts, which train one network together."""

import atexit
import os
from collections.abc import Iterable

import torch
from torch import Tensor, distributed

from dentview.domain.errors import DentviewError
from dentview.networks.devices import best_device


class Team:
    """Without torchrun it has one member."""

    def __init__(self) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self.place = best_device().place
        if self.size > 1:
            cuda = self.place.type == "cuda"
            self.place = torch.device("cuda", int(os.environ["LOCAL_RANK"])) if cuda else torch.device("cpu")
            if not distributed.is_initialized():
                if cuda:
                    torch.cuda.set_device(self.place)
                distributed.init_process_group("nccl" if cuda else "gloo")
                atexit.register(distributed.destroy_process_group)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def greatest(self, value: float) -> float:
        if self.size == 1:
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=self.place)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.item()

    def check_level(self, steps_done: int) -> None:
        if self.greatest(steps_done) != -self.greatest(-steps_done):
            raise DentviewError("The machines resume from different checkpoints. Give them one shared --out folder.")

    def average_gradients(self, weights: Iterable[Tensor]) -> None:
        """In one message. A weight that no member used keeps having no gradient."""
        if self.size == 1:
            return
        trained = [weight for weight in weights if weight.requires_grad]
        used = torch.tensor([weight.grad is not None for weight in trained], dtype=torch.float32, device=self.place)
        own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in trained]
        message = torch.cat([used, *(gradient.flatten() for gradient in own)])
        distributed.all_reduce(message)
        users, *sums = torch.split(message, [len(trained), *(weight.numel() for weight in trained)])
        for weight, gradient, total, count in zip(trained, own, sums, users.tolist(), strict=True):
            weight.grad = gradient.copy_(total.view(weight.shape) / self.size) if count else None
