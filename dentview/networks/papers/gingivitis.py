"""The gingivitis paper's two Faster R-CNN: one for the teeth, one for the gums in the crop."""

from typing import Any

from torch import Tensor, nn

SIZE = 500
WIDTH = 256
BACKBONE = "resnet50.a1_in1k"
HEALTHY, INFLAMED = 1, 2
MOST_SITES = 6


class _Features(nn.Module):
    """ResNet-50 to a stride of 16. A batch of one is too small to normalise by, so the statistics stay ImageNet's."""

    def __init__(self, pretrained: bool) -> None:
        import timm

        super().__init__()
        resnet: Any = timm.create_model(BACKBONE, pretrained=pretrained, features_only=True, out_indices=[3])
        self.resnet, (channels,) = resnet, resnet.feature_info.channels()
        self.neck = nn.Sequential(nn.Conv2d(channels, WIDTH, 1), nn.GroupNorm(8, WIDTH), nn.ReLU())
        self.out_channels = WIDTH

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.neck(self.resnet.eval()(pictures)[0])
        return features.float()


def _in_full_precision(_: nn.Module, __: Any, outputs: Any) -> Any:
    """Boxes take the type of these outputs, and bfloat16 would round them by pixels."""
    return tuple([each.float() for each in part] if isinstance(part, list) else part.float() for part in outputs)


def _detector(classes: int, anchors: tuple[int, ...], least_score: float, pretrained: bool) -> nn.Module:
    from torchvision.models.detection import anchor_utils, faster_rcnn

    detector = faster_rcnn.FasterRCNN(
        _Features(pretrained),
        min_size=SIZE,
        max_size=SIZE,
        rpn_anchor_generator=anchor_utils.AnchorGenerator((anchors,), ((0.33, 0.6, 1.0, 1.8),)),
        rpn_post_nms_top_n_train=200,
        rpn_post_nms_top_n_test=100,
        box_batch_size_per_image=64,
        box_head=faster_rcnn.TwoMLPHead(WIDTH * 7 * 7, 2 * WIDTH),
        box_predictor=faster_rcnn.FastRCNNPredictor(2 * WIDTH, classes + 1),
        box_score_thresh=least_score,
    )
    for head in (detector.rpn.head, detector.roi_heads.box_predictor):
        head.register_forward_hook(_in_full_precision)
    network: nn.Module = detector
    return network


def build(pretrained: bool = False) -> nn.ModuleDict:
    teeth = _detector(1, (128, 192, 288), 0.05, pretrained)
    return nn.ModuleDict({"teeth": teeth, "gums": _detector(2, (48, 80, 128), 0.5, pretrained)})
