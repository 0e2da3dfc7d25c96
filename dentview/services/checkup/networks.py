"""The device, and whether each network loads. A torch that cannot be imported is a finding too."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.networks.catalogue import SHIPPED, weights_in
from dentview.services.checkup.checks import REINSTALL, Check, tried


def check_networks(models: Path) -> Iterator[Check]:
    yield (device := tried("device", "PyTorch", _device, "Install PyTorch again, in a build that fits this computer."))
    if not device.ok:
        return
    from dentview.detection.trial import ESSENTIAL, try_network

    remedy = REINSTALL if models == SHIPPED else "Copy or train that model again, or leave out --models."
    try:
        present = weights_in(SHIPPED) | weights_in(models)
    except DentviewError as error:
        yield Check("network", "model", str(error), remedy)
        return
    for name in dict.fromkeys((*ESSENTIAL, *present)):
        yield tried("network", name, partial(try_network, name, models), remedy)


def _device() -> str:
    from dentview.detection.trial import device_in_words

    return device_in_words()
