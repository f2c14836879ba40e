"""PaddleX's model definitions, which are PaddleOCR's too. Most take a list of arrays, and return another."""

from unittest import mock

import numpy as np
import paddle
import paddle.nn.functional as F
from paddlex.inference.models.doc_vlm import modeling as documents
from paddlex.inference.models.doc_vlm.modeling import qwen2, qwen2_vl
from paddlex.inference.models.formula_recognition import modeling as formulas
from paddlex.inference.models.image_classification import modeling as classification
from paddlex.inference.models.image_unwarping import modeling as unwarping
from paddlex.inference.models.multilingual_speech_recognition import processors as speech
from paddlex.inference.models.object_detection import modeling as layout
from paddlex.inference.models.table_structure_recognition import modeling as tables
from paddlex.inference.models.text_detection import modeling as detection
from paddlex.inference.models.text_recognition import modeling as recognition

from tests.ecosystem.models import Model, images, tensors

# The mobile recogniser's default backbone is the detector's. This one keeps a column for every 8 pixels.
# A block is its kernel, its channels in and out, its stride, and whether it has channel attention.
LINE_BACKBONE = {
    "scale": 0.95,
    "divisor": 16,
    "block_configs": [
        [[3, 16, 32, 1, False]],
        [[3, 32, 64, 1, False], [3, 64, 64, 1, False]],
        [[3, 64, 128, [2, 1], False], [3, 128, 128, 1, False]],
        [[3, 128, 256, [1, 2], False], *[[5, 256, 256, 1, False]] * 4],
        [
            [5, 256, 512, [2, 1], True],
            [5, 512, 512, 1, True],
            [5, 512, 512, [2, 1], False],
            [5, 512, 512, 1, False],
        ],
    ],
}
PATCHES = {
    "image_size": 128,
    "hidden_size": 96,
    "mlp_dim": 192,
    "num_hidden_layers": 2,
    "global_attn_indexes": [1],
    "window_size": 5,
}
LANGUAGE = {
    "vocab_size": 300,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
}
IMAGE_START, IMAGE, VIDEO = 297, 298, 299
VISION_LANGUAGE = LANGUAGE | {
    "rope_scaling": {"type": "default", "mrope_section": [2, 3, 3]},
    "vision_start_token_id": IMAGE_START,
    "image_token_id": IMAGE,
    "video_token_id": VIDEO,
}
NEW_TOKENS = 4


def builder(constructor, **settings):
    return lambda: constructor(constructor.config_class(**settings))


class Staged(Model):
    """A network's own `forward` goes through NumPy, so its two stages are trained and exported without it."""

    calibrated = trained_only = True

    def __init__(self, name, build, body, pixels):
        def stages():
            net = build()
            return paddle.nn.Sequential(getattr(net, body), net.head)

        super().__init__(name, stages, pixels)


class Detector(Staged):
    open_axes = (0, 2, 3)

    def __init__(self):
        super().__init__(
            "PP-OCRv5_mobile_det", builder(detection.PPOCRV5MobileDet), "model", images(2, 3, 256, 320)
        )
        marks = np.random.default_rng(0).random((2, 1, 16, 5)) < 0.3
        self.text = np.kron(marks, np.ones((16, 64), np.float32))

    def loss(self, net):
        found, text = self.forward(net), tensors(self.text)
        dice = 1 - 2 * (found * text).sum() / (found.sum() + text.sum())
        return F.binary_cross_entropy(found, text) + dice


class Recogniser(Staged):
    open_axes = (0, 3)
    learning_rate = 1e-6  # at 1e-4, a change in the pixels' last bit changes Paddle's own update by 3%

    def __init__(self):
        build = builder(recognition.PPOCRV5MobileRec, backbone_config=LINE_BACKBONE)
        super().__init__("PP-OCRv5_mobile_rec", build, "model", images(4, 3, 48, 320))
        self.labels = np.random.default_rng(0).integers(1, 18385, (4, 12), np.int32)

    def loss(self, net):
        body, head = net
        logits = head.head(head.encoder(body(*tensors(self.inputs)))).transpose([1, 0, 2])
        columns, lengths = np.full(4, logits.shape[0], np.int64), np.array([12, 5, 9, 1], np.int64)
        return F.ctc_loss(logits, *tensors([self.labels, columns, lengths]))


class Table(Staged):
    """Its decoder's loop ends when every table has, so the number of steps depends on the data."""

    learning_rate = 1e-7  # at 1e-5, a change in the pixels' last bit changes Paddle's own update by 10%

    def __init__(self):
        super().__init__(
            "SLANet", builder(tables.SLANet, max_text_length=24), "backbone", images(2, 3, 256, 256)
        )
        self.tags = np.random.default_rng(0).integers(0, 49, (2, 25))

    def loss(self, net):
        """Each step is given the true tag before it, as in PaddleOCR's training."""
        (body, head), tags = net, tensors(self.tags)
        features, state = body(*tensors(self.inputs)), paddle.zeros([2, head.config.hidden_size])
        logits = []
        for given in F.one_hot(tags[:, :-1], head.config.out_channels).unbind(1):
            state, _ = head.structure_attention_cell(state, features, given)
            logits.append(head.structure_generator(state))
        return F.cross_entropy(paddle.stack(logits, 1), tags[:, 1:])


class Swept(Model):
    """`watched` names a layer whose results count too, where the network's own are only choices."""

    calibrated = short_draws = True

    def __init__(self, name, build, *inputs, watched=None):
        super().__init__(name, build, *inputs)
        self.watched = watched

    def call(self, net):
        return net(self.inputs)

    def forward(self, net):
        seen = []
        if self.watched:
            layer = dict(net.named_sublayers())[self.watched]
            layer.register_forward_post_hook(lambda layer, inputs, result: seen.append(result))
        return [self.call(net), seen]


class Generating(Swept):
    def __init__(self, name, build, image_tokens, **image):
        prompt = np.array([[5, 17, IMAGE_START, *[IMAGE] * image_tokens, 40, 9, 111]])
        super().__init__(name, build, watched="lm_head")
        self.inputs = {"input_ids": prompt, "attention_mask": np.ones_like(prompt), **image}

    def call(self, net):
        return net.generate(tensors(self.inputs), max_new_tokens=NEW_TOKENS)


class WithoutFlashAttention(Generating):
    """PP-DocBee attends in bfloat16 wherever flash attention takes that: on yuloh, not on Paddle's CPU."""

    def __init__(self, name, build, *arguments, **image):
        plain = mock.patch.multiple(qwen2_vl, flash_attn_func=None, flash_attn_varlen_func=None)
        super().__init__(name, plain(build), *arguments, **image)
        self.call = plain(self.call)


def architectures():
    yield Detector()
    yield Recogniser()
    yield Table()


def text_models():
    page, line = images(1, 3, 64, 96), images(1, 3, 48, 96)
    yield Swept("PP-OCRv5_mobile_det", builder(detection.PPOCRV5MobileDet), page)
    yield Swept("PP-OCRv5_server_det", builder(detection.PPOCRV5ServerDet), page)
    yield Swept("PP-OCRv6_small_det", builder(detection.PPOCRV6SmallDet), page)
    yield Swept("PP-OCRv6_medium_det", builder(detection.PPOCRV6MediumDet), page)
    yield Swept(
        "PP-OCRv5_mobile_rec", builder(recognition.PPOCRV5MobileRec, backbone_config=LINE_BACKBONE), line
    )
    yield Swept("PP-OCRv5_server_rec", builder(recognition.PPOCRV5ServerRec), line)
    yield Swept("PP-OCRv6_small_rec", builder(recognition.PPOCRV6SmallRec), line)
    yield Swept("PP-OCRv6_tiny_rec", builder(recognition.PPOCRV6TinyRec), line)


def page_models():
    page = images(1, 3, 128, 128)
    yield Swept("PP-LCNet", builder(classification.PPLCNet, num_labels=4), page)
    yield Swept("PP-HGNetV2", builder(classification.HGNetV2ForImageClassification), page)
    yield Swept("UVDoc", builder(unwarping.UVDocNet, upsample_size=[320, 320]), page, watched="head")
    yield Swept("SLANet", builder(tables.SLANet, max_text_length=8), page)
    yield Swept("SLANeXt", builder(tables.SLANeXt, vision_config=PATCHES, max_text_length=8), page)
    decoder = {"vocab_size": 300, "max_position_embeddings": 8, "decoder_layers": 2}
    build = builder(formulas.PPFormulaNet, vision_config=PATCHES, text_config=decoder)
    yield Swept("PP-FormulaNet", build, page[:, :1], watched="lm_head")

    inputs = np.full((1, 2), 128, np.float32), page, np.full((1, 2), 0.5, np.float32)
    few = {"num_queries": 12, "decoder_layers": 2}
    order = {
        "class_thresholds": [0.5] * 25,
        "class_order": [label % 20 for label in range(25)],
        "reading_order_config": {"num_hidden_layers": 2},
    }
    yield Swept("RT-DETR", builder(layout.RTDETR, **few), *inputs, watched="model")
    yield Swept(
        "PP-DocLayoutV2", builder(layout.PPDocLayoutV2, **few, **order), *inputs, watched="reading_order"
    )
    yield Swept("PP-DocLayoutV3", builder(layout.PPDocLayoutV3, **few), *inputs, watched="model")


def language_models():
    build = builder(
        documents.PPChart2TableInference,
        vision_config=PATCHES,
        text_config=dict(LANGUAGE),
        image_token_index=IMAGE,
    )
    yield Generating("PP-Chart2Table", build, 4, images=[images(1, 3, 128, 128)])

    # An image of 4 by 6 patches becomes 6 tokens.
    grid, vision = np.array([[1, 4, 6]]), {"depth": 2, "embed_dim": 32, "hidden_size": 64, "num_heads": 2}
    image = {"pixel_values": images(24, 3 * 2 * 14 * 14), "image_grid_thw": grid}
    build = builder(documents.PPDocBeeInference, vision_config=vision, **VISION_LANGUAGE)
    yield Generating("PP-DocBee", build, 6, **image)
    yield WithoutFlashAttention("PP-DocBee_in_float32", build, 6, **image)

    vision = {"depth": 16, "hidden_size": 32, "intermediate_size": 48, "out_hidden_size": 64, "num_heads": 2}
    build = builder(
        documents.PPDocBee2Inference, vision_config=vision | {"window_size": 56}, **VISION_LANGUAGE
    )
    yield Generating("PP-DocBee2", build, 6, **image)

    vision = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    build = builder(
        documents.PaddleOCRVLForConditionalGeneration, vision_config=vision, head_dim=16, **VISION_LANGUAGE
    )
    yield Generating("PaddleOCR-VL", build, 6, pixel_values=images(24, 3, 14, 14), image_grid_thw=grid)

    prompt = np.array([[5, 17, 40, 9, 111]])
    yield Model("Qwen2", builder(qwen2.Qwen2ForCausalLM, **LANGUAGE), prompt)
    sizes = speech.ModelDimensions(80, 20, 64, 4, 2, 300, 16, 64, 4, 2)
    yield Model("Whisper", lambda: speech.Whisper(sizes), images(1, 80, 40), prompt)


def sweep():
    return [*text_models(), *page_models(), *language_models()]
