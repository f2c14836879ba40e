"""Continue a text with GPT-2, whose published weights are loaded by name.

    pip install ".[hub]" tokenizers
    python examples/gpt2/generate.py "A sculling oar is"

GPT-2 is by OpenAI (MIT licence).
"""

import argparse
import json
from pathlib import Path
from types import SimpleNamespace

from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import yuloh as paddle
from yuloh import nn
from yuloh.nn import functional as F


class Attention(nn.Layer):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.c_attn, self.c_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x, past):
        """`past` has the keys and values of earlier tokens. With it, `x` is one token."""
        query, key, value = self.c_attn(x).reshape([0, 0, 3, self.heads, -1]).unbind(2)
        if past:
            key, value = paddle.concat([past[0], key], 1), paddle.concat([past[1], value], 1)
        mixed = F.scaled_dot_product_attention(query, key, value, is_causal=not past)
        return self.c_proj(mixed.flatten(2)), (key, value)


class Block(nn.Layer):
    def __init__(self, config):
        super().__init__()
        width = config.n_embd
        self.ln_1, self.ln_2 = (nn.LayerNorm(width, config.layer_norm_epsilon) for _ in range(2))
        self.attn = Attention(width, config.n_head)
        self.mlp = nn.Sequential(
            ("c_fc", nn.Linear(width, 4 * width)),
            ("gelu", nn.GELU(approximate=True)),
            ("c_proj", nn.Linear(4 * width, width)),
        )

    def forward(self, x, past):
        attended, past = self.attn(self.ln_1(x), past)
        x = x + attended
        return x + self.mlp(self.ln_2(x)), past


class GPT2(nn.Layer):
    """Its layers have the names that the weights file uses."""

    def __init__(self, config):
        super().__init__()
        self.wte = nn.Embedding(config.vocab_size, config.n_embd)
        self.wpe = nn.Embedding(config.n_positions, config.n_embd)
        self.h = nn.LayerList([Block(config) for _ in range(config.n_layer)])
        self.ln_f = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)

    def forward(self, ids, start, pasts):
        """Return the next token's scores, and update `pasts`. The first of `ids` is at position `start`."""
        x = self.wte(ids) + self.wpe(paddle.arange(start, start + ids.shape[1]))
        for index, block in enumerate(self.h):
            x, pasts[index] = block(x, pasts.get(index))
        return paddle.matmul(self.ln_f(x[:, -1]), self.wte.weight, transpose_y=True)


@paddle.no_grad()
def generate(model, ids, count, end):
    """Append the likeliest token, `count` times or until it is `end`."""
    ids, start, pasts = list(ids), 0, {}
    for _ in range(count):
        scores = model(paddle.to_tensor([ids[start:]]), start, pasts)
        start = len(ids)
        if (token := int(scores.argmax())) == end:
            break
        ids.append(token)
    return ids


def main():
    parser = argparse.ArgumentParser(description="Continue a text with GPT-2.")
    parser.add_argument("prompts", nargs="+")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name on the Hub, or a folder")
    parser.add_argument("--tokens", type=int, default=40)
    options = parser.parse_args()

    folder = Path(options.model)
    if not folder.is_dir():
        files = ["config.json", "tokenizer.json", "model.safetensors"]
        folder = Path(snapshot_download(options.model, allow_patterns=files))
    config = SimpleNamespace(**json.loads((folder / "config.json").read_text()))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    model = GPT2(config)
    weights = load_file(folder / "model.safetensors")
    weights = {name.removeprefix("transformer."): array for name, array in weights.items()}
    model.set_state_dict({name: weights[name] for name in model.state_dict()})
    model.eval()
    for prompt in options.prompts:
        ids = tokenizer.encode(prompt).ids or [config.bos_token_id]
        print(tokenizer.decode(generate(model, ids, options.tokens, config.eos_token_id)))


if __name__ == "__main__":
    main()
