"""ResNet and Inception as bone loss classifiers, each with a last layer for every upscaler."""

from collections.abc import Iterable

from torch import Tensor, nn

# ImageNet weights and the side of the input
CLASSIFIERS = {"ResNet": ("resnet18.a1_in1k", 224), "Inception": ("inception_v3.tv_in1k", 299)}


class Classifier(nn.Module):
    """The upscalers share the layers before the last, which do not learn."""

    def __init__(self, weights: str, methods: Iterable[str], pretrained: bool) -> None:
        import timm

        super().__init__()
        self.body = timm.create_model(weights, pretrained=pretrained, num_classes=0)
        width = int(self.body.num_features)  # type: ignore[arg-type]
        self.heads = nn.ModuleDict({method: nn.Linear(width, 1) for method in methods})
        for parameter in self.heads.parameters():  # the same start, so that only the upscalers differ
            nn.init.zeros_(parameter)

    def features(self, patches: Tensor) -> Tensor:
        """Of grey levels from 0 to 255."""
        features = self.body.eval()(((patches / 255 - 0.45) / 0.225).expand(-1, 3, -1, -1)).float()
        return nn.functional.layer_norm(features, features.shape[-1:])

    def forward(self, patches: Tensor, method: str) -> Tensor:
        logits: Tensor = self.heads[method](self.features(patches))
        return logits


def build(methods: Iterable[str], pretrained: bool = False) -> nn.ModuleDict:
    methods = list(methods)
    return nn.ModuleDict({name: Classifier(weights, methods, pretrained) for name, (weights, _) in CLASSIFIERS.items()})
