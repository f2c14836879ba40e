"""PaddleDetection, and PaddleX's RT-DETR, which this release of PaddleDetection lacks."""

import copy
from pathlib import Path

import numpy as np
import paddle
import ppdet  # noqa: F401  (registers its classes)
import yaml
from ppdet.core import workspace
from ppdet.modeling import backbones
from ppdet.modeling.losses import DETRLoss
from ppdet.modeling.transformers import HungarianMatcher

from tests.ecosystem.mending import mend_paddle
from tests.ecosystem.models import Model, images, tensors

mend_paddle()

CONFIGS = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text())
CLASSES = 5

# Three objects in each of two images, as fractions of the image's size.
CORNERS = np.float32(
    [
        [[0.11, 0.13, 0.52, 0.61], [0.47, 0.38, 0.93, 0.89], [0.06, 0.67, 0.31, 0.94]],
        [[0.23, 0.08, 0.86, 0.44], [0.58, 0.56, 0.82, 0.97], [0.09, 0.41, 0.43, 0.79]],
    ]
)
CENTRES_AND_SIZES = np.dstack(
    [(CORNERS[..., :2] + CORNERS[..., 2:]) / 2, CORNERS[..., 2:] - CORNERS[..., :2]]
)
LABELS = np.int32([[[0], [3], [1]], [[4], [2], [3]]])

# Each registered backbone is swept with its defaults, or with these options.
VARIANTS = {
    "CSPDarkNet": [{"arch": arch, "depth_mult": 0.33, "width_mult": 0.5} for arch in ("X", "P5", "P6")],
    "CSPResNet": [{}, {"use_large_stem": True, "use_alpha": True, "width_mult": 0.5}],
    "ConvNeXt": [{"arch": arch, "layer_scale_init_value": 0.1} for arch in ("tiny", "small")],
    "GhostNet": [{}, {"with_extra_blocks": True, "feature_maps": [13, 16, 17, 18]}],
    "HRNet": [{}, {"width": 32, "has_se": True, "upsample": True}],
    "HarDNet": [{}, {"arch": 68, "depth_wise": True, "return_idx": [1, 3, 8, 12]}],
    "LiteHRNet": [{"network_type": kind} for kind in ("lite_18", "lite_30", "naive", "wider_naive")],
    "MobileNetV3": [{}, {"model_name": "small", "feature_maps": [4, 9, 12]}],
    "Res2Net": [{}, {"variant": "d", "dcn_v2_stages": [3]}],
    "ResNet": [
        *({"depth": depth} for depth in (18, 34, 50, 101)),
        {"variant": "d", "dcn_v2_stages": [1, 2, 3]},
        {"variant": "c", "groups": 32, "base_width": 4},
    ],
    "SwinTransformer": [{}, {"ape": True, "window_size": 12}],
    "TransEncoder": [{"vocab_size": 100, "num_hidden_layers": 2}],
    "VGG": [{"extra_block_filters": [[256, 512, 1, 2, 3]], "normalizations": [20.0, -1, -1]}],
    "VisionTransformer": [
        {"img_size": [128, 128], "depth": 4, "out_indices": [0, 1, 2, 3], "init_values": 0.1, **options}
        for options in ({}, {"use_rel_pos_bias": True, "use_abs_pos_emb": True, "use_sincos_pos_emb": False})
    ],
}
# These read features, and the others an image.
FEATURES = {
    **dict.fromkeys(("Res5Head", "Res2NetC5", "SERes5Head"), (2, 1024, 14, 14)),
    "TransEncoder": (2, 34, 2048),
}


class Backbone(Model):
    calibrated = short_draws = True

    def __init__(self, name, options):
        label = "".join(f",{key}={value}" for key, value in options.items() if not isinstance(value, list))
        batch = images(*FEATURES[name]) if name in FEATURES else {"image": images(1, 3, 128, 128)}
        super().__init__(name + label, lambda: registered(name)(**options), batch)


class Detector(Model):
    calibrated = True

    def __init__(self, name, **changes):
        self.config = {"num_classes": CLASSES, "size": [128, 128], "batch": 2} | CONFIGS[name] | changes
        self.size, self.batch = self.config.pop("size"), self.config.pop("batch")
        super().__init__(name, self._build)

    def _build(self):
        workspace.merge_config(copy.deepcopy(self.config))
        return workspace.create(self.config["architecture"])

    def feeds(self):
        return {
            "image": images(self.batch, 3, *self.size),
            "im_shape": np.full((self.batch, 2), self.size, np.float32),
            "scale_factor": np.full((self.batch, 2), 2, np.float32),
        }

    def forward(self, net):
        """Return what the backbone, neck and heads give too, since detections show so little of it."""
        found = []
        hooks = [
            part.register_forward_post_hook(lambda *call: found.append(call[2])) for part in net.children()
        ]
        found.append(self.deployed(net))
        for hook in hooks:
            hook.remove()
        return found

    def deployed(self, net):
        return net(tensors(self.feeds()))


class Swept(Detector):
    short_draws = True

    def deployed(self, net):
        found = super().deployed(net)
        if "SparsePostProcess" in self.config:  # it asks for `topk(sorted=False)`, whose order is not defined
            order = np.argsort(found["bbox"].numpy()[:, 1])
            return [rows if name == "bbox_num" else rows.numpy()[order] for name, rows in found.items()]
        return found

    def feeds(self):
        """Add the inputs that only a few architectures read."""
        feeds = super().feeds()
        return feeds | {
            "img_whwh": np.tile(feeds["im_shape"], 2),
            "scale_factor_whwh": np.tile(feeds["scale_factor"], 2),
            "ori_shape": feeds["im_shape"].astype(np.int32) // 2,
            "crops": images(2, 3, 192, 64),
            "pre_image": feeds["image"][..., ::-1].copy(),
            "pre_hm": feeds["image"][:, :1],
        }


class Trained(Detector):
    learning_rate = 1e-4

    def targets(self):
        return {
            "gt_bbox": CORNERS * self.size[0],
            "gt_class": LABELS,
            "pad_gt_mask": np.ones(LABELS.shape, np.float32),
            "im_id": np.arange(self.batch)[:, None],
        }

    def loss(self, net):
        # Each step counts as an epoch, so the first uses the static assigner and the rest the other.
        self.epoch = getattr(self, "epoch", -1) + 1
        return net(tensors(self.feeds() | self.targets()) | {"epoch_id": self.epoch})["loss"]

    def export(self, net, prefix):
        for layer in net.sublayers():
            if hasattr(layer, "convert_to_deploy"):
                layer.convert_to_deploy()
        specs = {
            name: paddle.static.InputSpec([None, *feed.shape[1:]], name=name)
            for name, feed in self.feeds().items()
        }
        paddle.jit.save(paddle.jit.to_static(net, input_spec=[specs]), prefix)


class TwoStages(Trained):
    def targets(self):
        boxes = CORNERS * self.size[0]
        triangles = boxes[..., None, [0, 1, 2, 1, 0, 3]]
        return {"gt_bbox": list(boxes), "gt_class": list(LABELS), "gt_poly": triangles.tolist()}


class Transformer(Trained):
    learning_rate = 1e-5

    def targets(self):
        return {
            "gt_bbox": list(CENTRES_AND_SIZES),
            "gt_class": list(LABELS),
            "pad_mask": np.ones((self.batch, *self.size), np.float32),
        }


class RTDETR(Model):
    """RT-DETR-L with three decoder layers. PaddleX has no loss for it, so it takes PaddleDetection's."""

    # The gradient's norm is 2,000. Larger steps change which queries are chosen, by the luck of rounding.
    calibrated, learning_rate = True, 1e-7

    def __init__(self):
        sizes, scales = np.full((2, 2), 256, np.float32), np.full((2, 2), 2, np.float32)
        super().__init__("RT-DETR", self._build, sizes, images(2, 3, 256, 256), scales)

    def _build(self):
        from paddlex.inference.models.object_detection.modeling import rt_detr  # slow to import

        config = rt_detr.RTDETRConfig(
            num_labels=CLASSES, num_queries=30, decoder_layers=3, freeze_backbone_batch_norms=False
        )
        return rt_detr.RTDETR(config)

    def forward(self, net):
        return net.model(tensors(self.inputs[1]))

    def deployed(self, net):
        return net(self.inputs)

    def loss(self, net):
        # RT-DETR's own recipe freezes these norms. Over two images they would amplify rounding a hundredfold.
        net.model.backbone.eval()
        logits, boxes = (output.transpose([1, 0, 2, 3]) for output in self.forward(net).values())
        criterion = DETRLoss(CLASSES, HungarianMatcher(use_focal_loss=True), use_focal_loss=True)
        losses = criterion(boxes, logits, *tensors([list(CENTRES_AND_SIZES), list(LABELS)]))
        return paddle.add_n(list(losses.values()))

    def export(self, net, prefix):
        specs = [paddle.static.InputSpec(array.shape) for array in self.inputs]
        paddle.jit.save(paddle.jit.to_static(net, input_spec=[specs]), prefix)


def registered(name):
    return getattr(workspace.global_config[name].pymodule, name)


def architectures():
    yield Trained("PicoDet", size=[320, 320])
    yield Trained("PP-YOLOE", size=[256, 256])
    yield RTDETR()
    yield Transformer("DeformableDETR", size=[192, 192])
    yield from (TwoStages(name, size=[256, 256]) for name in ("FasterRCNN", "CascadeRCNN", "MaskRCNN"))


def sweep():
    for name in workspace.get_registered_modules():
        if registered(name).__module__.startswith(backbones.__name__):
            yield from (Backbone(name, options) for options in VARIANTS.get(name, [{}]))
    yield from (Swept(name) for name in CONFIGS if not name.startswith("."))
