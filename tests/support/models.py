"""Model folders for tests."""

from dentview.networks.catalogue import SHIPPED
from dentview.networks.radiograph import RadiographNetwork
from dentview.networks.weights import load_weights, save_weights


def write_model(folder, card="# A nudged model"):
    """The shipped radiograph network with its last weights a little changed."""
    network = RadiographNetwork()
    load_weights(network, SHIPPED / "radiograph.safetensors")
    list(network.parameters())[-1].data += 0.01
    folder.mkdir(parents=True)
    save_weights(network, folder / "radiograph.safetensors")
    (folder / "radiograph.md").write_text(card)
    return folder
