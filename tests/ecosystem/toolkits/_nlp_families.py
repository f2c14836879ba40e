"""Every family of `paddlenlp.transformers`: its models without a task's head, from configs made small."""

import functools
import importlib
import inspect
import pkgutil
import re

import numpy as np
from paddlenlp import transformers

from tests.ecosystem.models import Model, images, tensors

BATCH, LENGTH, WORDS, WIDTH, HEADS, LAYERS, PIXELS = 2, 16, 120, 64, 4, 2, 32

# The families have many names for the same few sizes.
_SIZES = {
    "vocab_size entity_vocab_size image_vocab_size text_vocab_size": WORDS,
    """hidden_size d_model n_embd emb_dim embedding_size input_embedding_size word_embed_proj_dim
    encoder_hidden_size encoder_width""": WIDTH,
    """intermediate_size d_ff d_inner dff ffn_hidden_size inner_hidden_size feed_forward_size encoder_ffn_dim
    decoder_ffn_dim moe_intermediate_size shared_expert_intermediate_size""": 2 * WIDTH,
    """num_attention_heads num_heads n_head n_heads num_key_value_heads encoder_attention_heads
    decoder_attention_heads num_encoder_attention_heads num_decoder_attention_heads""": HEADS,
    "d_kv d_head head_dim kv_channels attention_head_size attention_key_size": WIDTH // HEADS,
    """num_hidden_layers num_layers n_layer n_layers encoder_layers decoder_layers num_encoder_layers
    num_decoder_layers""": LAYERS,
    "max_position_embeddings max_sequence_length seq_length n_positions n_ctx model_max_length": 128,
    "num_experts num_local_experts n_routed_experts": 4,
    "num_experts_per_tok": 2,
    "rotary_dim patch_size num_query_tokens": 8,
    "image_size": PIXELS,
}
SIZES = {name: size for names, size in _SIZES.items() for name in names.split()}

_LAYOUT = {"hidden_size": 96, "coordinate_size": 16, "shape_size": 16}
_DEEPSEEK = {
    "first_k_dense_replace": LAYERS,  # its experts' gate multiplies int64 by int32, which Paddle refuses
    "kv_lora_rank": 16,
    "q_lora_rank": 32,
    "rope_scaling": {"type": "yarn", "factor": 4, "original_max_position_embeddings": 32},
}
# What else a config needs to be consistent at that size, or to use all its kinds of layer.
SETTINGS = {
    "BitConfig": {"depths": [1, 1, 1, 1], "hidden_sizes": [128, 128, 256, 256]},
    "ClapAudioConfig": {
        "depths": [2, 2],
        "num_attention_heads": [2, 4],
        "patch_embeds_hidden_size": 32,
        "spec_size": 64,
        "num_mel_bins": 16,
        "patch_size": 4,
    },
    "DeepseekV2Config": _DEEPSEEK,
    "DeepseekV3Config": _DEEPSEEK,
    "ErnieDocConfig": {"memory_len": LENGTH},
    "FunnelConfig": {"block_sizes": [1, 1, 1]},
    # Its layers of several experts fail on Paddle, as Mixtral's do.
    "JambaConfig": {
        "attn_layer_period": 2,
        "attn_layer_offset": 1,
        "use_mamba_kernels": False,
        "num_experts": 1,
    },
    "LayoutLMv2Config": _LAYOUT,
    "LayoutXLMConfig": _LAYOUT,
    "NeZhaConfig": {"use_relative_position": True},
    "QWenConfig": {"seq_length": 128},
    "YuanConfig": {
        "eod_token": 3,
        "reset_attention_mask": True,
        "reset_position_ids": True,
        "causal_mask": False,
        "max_position_embeddings": 128,
    },
    "NystromformerConfig": {"num_landmarks": 4, "segment_means_seq_len": LENGTH, "conv_kernel_size": 5},
    "ReformerConfig": {
        "attn_layers": ["local", "lsh"],
        "axial_pos_embds_dim": [16, 48],
        "axial_pos_shape": [4, 4],
        "local_attn_chunk_length": 4,
        "lsh_attn_chunk_length": LENGTH,  # shorter chunks are chosen by random rotations
    },
}

# These have no config. They load another family's published checkpoint or tokenizer by name, and wrap it.
_WRAPPERS = ("BiEncoderModel", "NVEncodeModel")
_TEXT_MODELS = {"blip_2": "opt", "minigpt4": "llama", "visualglm": "chatglm"}


def shrunk(config_class):
    """Return the arguments that make a config small."""
    module, stem = inspect.getmodule(config_class), config_class.__name__.removesuffix("Config")
    parameters, arguments = inspect.signature(config_class.__init__).parameters, {}
    for name, parameter in parameters.items():
        if name in SIZES:
            arguments[name] = SIZES[name]
        elif name.endswith("_id") and isinstance(parameter.default, int) and parameter.default >= WORDS:
            arguments[name] = 3
        elif name in ("text_config", "vision_config", "qformer_config", "audio_config"):
            wanted = (stem + name.replace("_", "")).lower()
            if part := next((item for key, item in vars(module).items() if key.lower() == wanted), None):
                arguments[name] = shrunk(part)
            else:
                kind = _TEXT_MODELS[module.__name__.split(".")[-2]]
                arguments[name] = shrunk(models_of(kind)[0].config_class) | {"model_type": kind}
    return arguments | SETTINGS.get(config_class.__name__, {})


def tokens(batch=BATCH, length=LENGTH, words=WORDS, seed=0):
    """Return ids that are none of the special ones."""
    return np.random.default_rng(seed).integers(10, words, (batch, length))


_MASK = (np.arange(LENGTH) < np.array([[LENGTH], [LENGTH - 3]])).astype("int64")
_CORNERS = np.sort(tokens(BATCH, LENGTH * 4).reshape(BATCH, LENGTH, 4))
# A model gets those of these that its `forward` names.
INPUTS = {
    "input_ids": tokens(),
    "src_ids": tokens(),
    "first_input_ids": tokens(),
    "second_input_ids": tokens(seed=1),
    "decoder_input_ids": tokens(seed=1),
    "attention_mask": _MASK,
    "pixel_values": images(BATCH, 3, PIXELS, PIXELS),
    "image": images(BATCH, 3, 64, 64),
    "bbox": _CORNERS,
    "pinyin_ids": tokens(BATCH, LENGTH * 8, 32).reshape(BATCH, LENGTH, 8),
    "input_features": images(BATCH, 1, 100, 16),
    "query_embeds": images(BATCH, LENGTH, WIDTH),
    "last_hidden_states": images(BATCH, LENGTH, WIDTH),
    "pool_mask": _MASK.astype("float32"),
}
_CAUSAL = np.tile(np.tri(LENGTH, dtype="int64"), (BATCH, 1, 1, 1))
_POSITIONS = np.tile(np.arange(LENGTH), (BATCH, 1))
_TYPED = {"position_ids": _POSITIONS, "token_type_ids": _POSITIONS // 8, "attention_mask": None}
# Where a model needs more than those, or another form.
OTHER_INPUTS = {
    # A smaller image leaves its last group norms two values each, which magnifies rounding.
    "BitModel": {"pixel_values": images(BATCH, 3, 96, 96)},
    # Padding makes these NaN, by rows of -inf, on Paddle too unless the length is a multiple of 8.
    **{name: {"attention_mask": np.ones_like(_MASK)} for name in ("DebertaModel", "DebertaV2Model")},
    "ChatGLMModel": {"attention_mask": _CAUSAL, "position_ids": np.stack([_POSITIONS, _POSITIONS // 8], 1)},
    "ErnieDocModel": {
        "input_ids": tokens()[..., None],
        "memories": list(images(LAYERS, BATCH, LENGTH, WIDTH)),
        "token_type_ids": _POSITIONS[..., None] // 8,
        "position_ids": tokens(length=3 * LENGTH)[..., None],
        "attn_mask": _MASK[..., None].astype("float32"),
    },
    "FunnelModel": {"return_dict": True},
    "GLMModel": {"attention_mask": _CAUSAL.astype("float32")},
    "SpeechT5Model": dict.fromkeys(["input_values", "decoder_input_values"], images(BATCH, LENGTH, WIDTH)),
    "TransformerModel": {"src_word": tokens(), "trg_word": tokens(seed=1)},
    **dict.fromkeys(
        ["UnifiedTransformerModel", "UnifiedTransformerLMHeadModel", "UNIMOModel", "UNIMOLMHeadModel"], _TYPED
    ),
    **{
        f"{family}QFormerModel": {"encoder_hidden_states": images(BATCH, 5, WIDTH)}
        for family in ("Blip2", "MiniGPT4", "VisualGLM")
    },
}


def small(model_class):
    """Build a model from its own config class, or from whatever else it takes."""
    name, config_class = model_class.__name__, getattr(model_class, "config_class", None)
    if name == "TransformerModel":
        return model_class(WORDS, WORDS, 128, LAYERS, LAYERS, HEADS, WIDTH, 2 * WIDTH, 0.1, True)
    if ".ernie_gen." in model_class.__module__:
        return model_class(transformers.ErnieConfig(**shrunk(transformers.ErnieConfig)).to_dict())
    if name == "LatentModel":
        config_class = transformers.MistralConfig
    config = config_class(**shrunk(config_class))
    return model_class(config.qformer_config if "QFormer" in name else config)


class BaseModel(Model):
    def __init__(self, family, model_class):
        super().__init__(f"{family}.{model_class.__name__}", functools.partial(small, model_class))
        parameters = inspect.signature(model_class.forward).parameters
        self.named = {name: value for name, value in INPUTS.items() if name in parameters}
        self.named |= OTHER_INPUTS.get(model_class.__name__, {})

    def forward(self, net):
        return net(**tensors(self.named))


def models_of(family):
    """Return the classes that a family's source defines and calls models."""
    name = f"paddlenlp.transformers.{family}.modeling"
    if family == "auto" or importlib.util.find_spec(name) is None:  # no network of its own
        return []
    return [
        item
        for key, item in vars(importlib.import_module(name)).items()
        if inspect.isclass(item)
        and (item.__module__, item.__name__) == (name, key)
        and re.fullmatch(r"(?!.*Pre[tT]rained|Infer).*Model", key)
        and key not in _WRAPPERS
    ]


def sweep():
    families = [family.name for family in pkgutil.iter_modules(transformers.__path__) if family.ispkg]
    return [BaseModel(family, model_class) for family in families for model_class in models_of(family)]
