"""PaddleNLP."""

import numpy as np
import paddle
from paddlenlp import transformers

from tests.ecosystem.models import Model, tensors
from tests.ecosystem.toolkits._nlp_families import sweep, tokens  # noqa: F401

WORDS, BATCH, LENGTH, NEW_TOKENS = 8000, 4, 64, 12
SIZES = {"vocab_size": WORDS, "num_hidden_layers": 4, "max_position_embeddings": 256}
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}

IDS = tokens(BATCH, LENGTH, WORDS)
MASK = (np.arange(LENGTH) < LENGTH - 5 * np.arange(BATCH)[:, None]).astype("int64")


class TextModel(Model):
    open_axes = (0, 1)

    def optimizer(self, net):
        decayed = {item.name for name, item in net.named_parameters() if item.ndim > 1}
        return paddle.optimizer.AdamW(
            1e-4,
            parameters=net.parameters(),
            apply_decay_param_fun=decayed.__contains__,
            grad_clip=paddle.nn.ClipGradByGlobalNorm(1.0),
        )


class Ernie(TextModel):
    """The size of ERNIE 3.0 Nano, on padded sentences of which it guesses every seventh word."""

    def __init__(self):
        config = transformers.ErnieConfig(
            **SIZES, **NO_DROPOUT, hidden_size=312, intermediate_size=1248, use_task_id=True
        )
        segments = np.tile(np.arange(LENGTH) * 2 // LENGTH, (BATCH, 1))
        super().__init__("ERNIE", lambda: transformers.ErnieForMaskedLM(config), IDS * MASK, segments)

    def loss(self, net):
        (ids, segments), hidden = self.inputs, (np.arange(LENGTH) % 7 == 3) & (MASK == 1)
        inputs = tensors([np.where(hidden, 3, ids), segments])
        return net(*inputs, labels=tensors(np.where(hidden, ids, -100)))[0]


class Decoder(TextModel):
    def __init__(self, name, model_class, **settings):
        config = model_class.config_class(**SIZES, hidden_size=256, num_attention_heads=8, **settings)
        super().__init__(name, lambda: model_class(config), IDS)

    def deployed(self, net):
        return net(tensors(IDS))

    def forward(self, net):
        """Return the logits, then the tokens and scores of greedy and beam search on left-padded prompts."""
        mask = MASK[:2, ::-1][:, :16].copy()
        prompt = tensors({"input_ids": IDS[:2, :16] * mask, "attention_mask": mask})
        prompt["position_ids"] = tensors(np.maximum(mask.cumsum(1) - 1, 0))

        def generate(strategy, **options):
            return net.generate(**prompt, max_new_tokens=NEW_TOKENS, decode_strategy=strategy, **options)

        drawn = generate("sampling", top_k=20, top_p=0.9, temperature=0.8)[0].numpy()
        assert drawn.shape == (2, NEW_TOKENS) and drawn.min() >= 0 and drawn.max() < WORDS
        found = (
            generate("greedy_search", repetition_penalty=1.3),
            generate("beam_search", num_beams=3, no_repeat_ngram_size=2),
        )
        # Tokens are compared as indicators, or a neighbour in the vocabulary would be within the tolerance.
        return self.deployed(net), [
            (ids.numpy()[..., None] == np.arange(WORDS), scores) for ids, scores in found
        ]

    def loss(self, net):
        labels = np.where(np.arange(LENGTH) < 8, net.config.get("ignore_index", -100), np.roll(IDS, -1, 1))
        return net(tensors(IDS), labels=tensors(labels))[0]


def architectures():
    yield Ernie()
    yield Decoder("GPT", transformers.GPTForCausalLM, intermediate_size=1024, eos_token_id=2, **NO_DROPOUT)
    yield Decoder("Llama", transformers.LlamaForCausalLM, intermediate_size=688, num_key_value_heads=4)
