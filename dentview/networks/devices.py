"""Where the networks run, and in which precision."""

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Device:
    place: torch.device
    precision: torch.dtype

    @property
    def caption(self) -> str:
        if self.place.type == "cuda":
            return torch.cuda.get_device_name(self.place)
        return "Apple GPU" if self.place.type == "mps" else "CPU"


def cpu() -> Device:
    # Without hardware support bfloat16 is emulated, and slower than float32.
    native = torch.cpu._is_avx512_bf16_supported()
    return Device(torch.device("cpu"), torch.bfloat16 if native else torch.float32)


def best_device() -> Device:
    if torch.cuda.is_available():
        return Device(torch.device("cuda"), torch.float32)
    if torch.backends.mps.is_available():
        return Device(torch.device("mps"), torch.float32)
    return cpu()
