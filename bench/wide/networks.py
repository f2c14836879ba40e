"""The networks of the wide benchmark. Run by real Paddle, this saves them: networks.py FOLDER"""

import sys
from pathlib import Path

import paddle
from paddle import nn
from paddle.nn import functional
from paddle.static import InputSpec
from paddle.vision import models
from workloads import DECODER_HEADS, DECODER_LAYERS, HEAD_WIDTH, VOCABULARY


def unit(inputs, outputs, size=1, stride=1, activation=nn.Silu):
    convolution = nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False)
    return nn.Sequential(convolution, nn.BatchNorm2D(outputs), activation())


class CrossStage(nn.Layer):
    def __init__(self, inputs, outputs, depth):
        super().__init__()
        half = outputs // 2
        self.left, self.right, self.join = unit(inputs, half), unit(inputs, half), unit(outputs, outputs)
        self.blocks = nn.LayerList(
            [nn.Sequential(unit(half, half), unit(half, half, 3)) for _ in range(depth)]
        )

    def forward(self, x):
        left = self.left(x)
        for block in self.blocks:
            left = left + block(left)
        return self.join(paddle.concat([left, self.right(x)], 1))


class Detector(nn.Layer):
    """A small YOLO: cross-stage blocks, pyramid pooling, a two-way neck, and scores for 80 classes."""

    def __init__(self):
        super().__init__()
        self.stem = unit(3, 32, 3, 2)
        self.stages = nn.LayerList(
            [
                nn.Sequential(unit(width // 2, width, 3, 2), CrossStage(width, width, depth))
                for width, depth in ((64, 1), (128, 2), (256, 3), (512, 1))
            ]
        )
        self.narrow, self.pooled = unit(512, 256), unit(1024, 256)
        self.up = nn.LayerList([CrossStage(512, 128, 1), CrossStage(256, 128, 1)])
        self.shrink = nn.LayerList([unit(128, 128, 3, 2), unit(256, 256, 3, 2)])
        self.down = nn.LayerList([CrossStage(256, 256, 1), CrossStage(512, 512, 1)])
        self.heads = nn.LayerList([nn.Conv2D(width, 3 * 85, 1) for width in (128, 256, 512)])

    def forward(self, x):
        x, levels = self.stem(x), []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        pools = [self.narrow(x)]
        for _ in range(3):
            pools.append(functional.max_pool2d(pools[-1], 5, 1, 2))
        top = self.pooled(paddle.concat(pools, 1))
        middle = self.up[0](paddle.concat([functional.interpolate(top, scale_factor=2), levels[2]], 1))
        fine = self.up[1](paddle.concat([functional.interpolate(middle, scale_factor=2), levels[1]], 1))
        middle = self.down[0](paddle.concat([self.shrink[0](fine), middle], 1))
        top = self.down[1](paddle.concat([self.shrink[1](middle), top], 1))
        rows = [
            self.heads[index](level).transpose([0, 2, 3, 1]).reshape([0, -1, 85])
            for index, level in enumerate([fine, middle, top])
        ]
        return functional.sigmoid(paddle.concat(rows, 1))


class Segmenter(nn.Layer):
    """ResNet-18 with a light decoder, which scores 19 classes at each pixel."""

    def __init__(self):
        super().__init__()
        self.backbone = models.resnet18(num_classes=0, with_pool=False)
        self.context = unit(512, 128, activation=nn.ReLU)
        self.sides = nn.LayerList([unit(width, 128, activation=nn.ReLU) for width in (512, 256, 128)])
        self.blends = nn.LayerList([unit(128, 128, 3, activation=nn.ReLU) for _ in range(3)])
        self.head = nn.Conv2D(128, 19, 1)

    def forward(self, image):
        net = self.backbone
        levels = [net.layer2(net.layer1(net.maxpool(net.relu(net.bn1(net.conv1(image))))))]
        levels.append(net.layer3(levels[-1]))
        levels.append(net.layer4(levels[-1]))
        x = self.context(functional.adaptive_avg_pool2d(levels[-1], 1))
        for index, level in enumerate(levels[::-1]):
            x = functional.interpolate(x, level.shape[2:], mode="bilinear")
            x = self.blends[index](self.sides[index](level) + x)
        return functional.interpolate(self.head(x), image.shape[2:], mode="bilinear")


def encoder(width, heads, normalize_before):
    return nn.Sequential(
        *[
            nn.TransformerEncoderLayer(
                width, heads, 4 * width, 0.0, "gelu", normalize_before=normalize_before
            )
            for _ in range(12)
        ]
    )


class Bert(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.positions, self.norm = (
            nn.Embedding(30522, 768),
            nn.Embedding(512, 768),
            nn.LayerNorm(768),
        )
        self.layers, self.pooler = encoder(768, 12, False), nn.Linear(768, 768)

    def forward(self, ids):
        mask = (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4
        x = self.norm(self.words(ids) + self.positions(paddle.arange(ids.shape[1])))
        for layer in self.layers:
            x = layer(x, mask)
        return x, paddle.tanh(self.pooler(x[:, 0]))


class VisionTransformer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.patches, self.layers = nn.Conv2D(3, 384, 16, 16), encoder(384, 6, True)
        self.token, self.positions = self.create_parameter([1, 1, 384]), self.create_parameter([1, 197, 384])
        self.norm, self.head = nn.LayerNorm(384), nn.Linear(384, 1000)

    def forward(self, image):
        x = paddle.concat([self.token, self.patches(image).flatten(2).transpose([0, 2, 1])], 1)
        return self.head(self.norm(self.layers(x + self.positions))[:, 0])


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.head = nn.Embedding(VOCABULARY, 128), nn.Linear(512, 64)
        self.lstm = nn.LSTM(128, 256, 2, "bidirect")

    def forward(self, ids):
        return self.head(self.lstm(self.words(ids))[0])


class DecoderLayer(nn.Layer):
    def __init__(self, width):
        super().__init__()
        self.norm, self.project, self.join = (
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
        )
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(True), nn.Linear(4 * width, width)
        )

    def forward(self, x, keys, values):
        heads = (
            self.project(self.norm(x)).reshape([0, 0, 3 * DECODER_HEADS, HEAD_WIDTH]).transpose([0, 2, 1, 3])
        )
        query, key, value = heads.split(3, 1)
        keys, values = paddle.concat([keys, key], 2), paddle.concat([values, value], 2)
        weights = functional.softmax(paddle.matmul(query * HEAD_WIDTH**-0.5, keys, transpose_y=True))
        x = x + self.join(paddle.matmul(weights, values).transpose([0, 2, 1, 3]).flatten(2))
        return x + self.feed(x), keys, values


class Decoder(nn.Layer):
    """One step of a GPT: a token and the cached keys and values in, scores and the longer caches out."""

    def __init__(self, width=DECODER_HEADS * HEAD_WIDTH):
        super().__init__()
        self.words, self.positions = nn.Embedding(VOCABULARY, width), nn.Embedding(1024, width)
        self.layers = nn.LayerList([DecoderLayer(width) for _ in range(DECODER_LAYERS)])
        self.norm = nn.LayerNorm(width)

    def forward(self, token, position, caches):
        x, longer = self.words(token) + self.positions(position), []
        for index, layer in enumerate(self.layers):
            x, keys, values = layer(x, caches[2 * index], caches[2 * index + 1])
            longer += [keys, values]
        return [paddle.matmul(self.norm(x), self.words.weight, transpose_y=True), *longer]


def image(height, width):
    return [InputSpec([1, 3, height, width], "float32", "x0")]


def ids(*shape, name="x0"):
    return InputSpec(shape, "int64", name)


CACHES = [
    InputSpec([1, DECODER_HEADS, None, HEAD_WIDTH], "float32", f"x{2 + index}")
    for index in range(2 * DECODER_LAYERS)
]
NETWORKS = {
    "resnet50": (models.resnet50, image(224, 224)),
    "mobilenet_v3": (models.mobilenet_v3_large, image(224, 224)),
    "detector": (Detector, image(416, 416)),
    "segmenter": (Segmenter, image(256, 512)),
    "bert": (Bert, [ids(1, 128)]),
    "vit": (VisionTransformer, image(224, 224)),
    "lstm": (Tagger, [ids(8, 64)]),
    "decoder": (Decoder, [ids(1, 1), ids(1, 1, name="x1"), CACHES]),
}


def settle_statistics(net, shape):
    """With the statistics that it starts with, an untrained network's values vanish or overflow."""
    for layer in net.sublayers():
        if isinstance(layer, nn.BatchNorm2D):
            layer._momentum = 0.0
    with paddle.no_grad():
        net(paddle.randn([2, *shape[1:]]))


if __name__ == "__main__":
    for name, (build, specs) in NETWORKS.items():
        paddle.seed(0)
        net = build()
        if any(isinstance(layer, nn.BatchNorm2D) for layer in net.sublayers()):
            settle_statistics(net, specs[0].shape)
        net.eval()
        paddle.jit.save(net, str(Path(sys.argv[1]) / name / "inference"), specs)
