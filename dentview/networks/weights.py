"""Reading and writing trained weights. Nothing is ever unpickled."""

import hashlib
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import nn

from dentview.domain.errors import DentviewError
from dentview.domain.writing import replacing


def save_weights(network: nn.Module, path: Path) -> None:
    tensors = {
        name: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for name, value in network.state_dict().items()
    }
    save_tensors(tensors, path, {"checksum": _checksum(tensors)})


def save_tensors(tensors: dict[str, torch.Tensor], path: Path, metadata: dict[str, str]) -> None:
    """An interrupted save leaves the earlier file whole."""
    with replacing(path) as unfinished:
        unfinished.write_bytes(safetensors.torch.save(tensors, metadata))


def read_weights(path: Path) -> tuple[dict[str, torch.Tensor], str]:
    """With their version."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            expected = (file.metadata() or {}).get("checksum")
    except FileNotFoundError as error:
        raise DentviewError(f"The model file {path} is missing.") from error
    except (OSError, safetensors.SafetensorError) as error:
        raise DentviewError(f"The model file {path} is damaged.") from error
    if expected != _checksum(tensors) or not all(value.isfinite().all() for value in tensors.values()):
        raise DentviewError(f"The model file {path} is damaged.")
    return tensors, str(expected)[:10]


def load_weights(network: nn.Module, path: Path) -> str:
    """Fills the network and returns the version of the weights."""
    tensors, version = read_weights(path)
    try:
        network.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        raise DentviewError(f"The model file {path} belongs to another network.") from error
    return version


def _checksum(tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
