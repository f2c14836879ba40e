"""What each network of the wide benchmark is given, and what one timed call of it does."""

import numpy as np

VOCABULARY, DECODER_LAYERS, DECODER_HEADS, HEAD_WIDTH = 16000, 6, 12, 64
PROMPT, TOKENS = 16, 96

TITLES = {
    "resnet50": "ResNet-50, 224x224",
    "mobilenet_v3": "MobileNetV3-large, 224x224",
    "detector": "YOLO-style detector, 416x416",
    "segmenter": "ResNet-18 segmenter, 256x512",
    "bert": "BERT-base, 128 tokens",
    "vit": "ViT-S/16, 224x224",
    "lstm": "2-layer BiLSTM, 8x64 tokens",
    "decoder": f"6-layer GPT, a token (of {TOKENS})",
}
_SHAPES = {
    "resnet50": (1, 3, 224, 224),
    "mobilenet_v3": (1, 3, 224, 224),
    "detector": (1, 3, 416, 416),
    "segmenter": (1, 3, 256, 512),
    "bert": (1, 128),
    "vit": (1, 3, 224, 224),
    "lstm": (8, 64),
}


def workload(name, run, seed=0):
    """Return a function that does the work with `run` and gives its first output, and the steps in that."""
    random = np.random.default_rng(seed)
    if name != "decoder":
        shape = _SHAPES[name]
        data = (
            random.standard_normal(shape, np.float32)
            if len(shape) == 4
            else random.integers(1, VOCABULARY, shape)
        )
        return lambda: run([data])[0], 1
    tokens = random.integers(0, VOCABULARY, (TOKENS, 1, 1))
    prompt = random.standard_normal((2 * DECODER_LAYERS, 1, DECODER_HEADS, PROMPT, HEAD_WIDTH), np.float32)

    def decode():
        """The caches grow at each step. Every call goes through the same lengths."""
        caches = list(prompt)
        for position, token in enumerate(tokens, PROMPT):
            scores, *caches = run([token, np.array([[position]]), *caches])
        return scores

    return decode, TOKENS
