"""PaddleNLP's `Trainer` on tiny models, on either framework: `nlp_training.py OWN START SOURCE...`.

Each is a run's folder. It trains in OWN from START's first weights, unless it has already, then takes over
from each SOURCE, and writes what it found in OWN.
"""

import functools
import json
import sys
from pathlib import Path

import numpy as np
import paddle
from paddlenlp import transformers
from paddlenlp.data import default_data_collator
from paddlenlp.datasets import MapDataset
from paddlenlp.peft import LoRAConfig, LoRAModel
from paddlenlp.trainer import Trainer, TrainerCallback, TrainingArguments

SIZES = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 4, "max_position_embeddings": 32}
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
IDS = np.random.default_rng(0).integers(5, 50, (32, 10))
SENTENCES = MapDataset([{"input_ids": ids, "labels": int(ids[0] % 2)} for ids in IDS])
TEXTS = MapDataset([{"input_ids": ids[:-1], "labels": ids[1:]} for ids in IDS])
MODELS = {
    "ernie": (transformers.ErnieForSequenceClassification, SENTENCES, NO_DROPOUT),
    "llama": (transformers.LlamaForCausalLM, TEXTS, {}),
}


class History(TrainerCallback):
    def __init__(self):
        self.figures = {"loss": [], "eval_loss": [], "eval_accuracy": []}

    def on_log(self, args, state, control, logs, **_):
        for key in self.figures.keys() & logs.keys():
            self.figures[key].append(logs[key])


def accuracy(found):
    return {"accuracy": float(np.mean(found.predictions.argmax(-1) == found.label_ids))}


def train(model, data, folder, resume=None):
    """Train for two epochs of four steps, and return each step's loss and each evaluation's figures."""
    arguments = TrainingArguments(
        str(folder),
        device="cpu",
        do_train=True,
        num_train_epochs=2,
        per_device_train_batch_size=4,
        gradient_accumulation_steps=2,
        learning_rate=5e-3,
        warmup_steps=2,
        weight_decay=0.01,
        logging_steps=1,
        evaluation_strategy="epoch",
        save_steps=3,
        report_to=["none"],
        disable_tqdm=True,
    )
    trainer = Trainer(
        model,
        args=arguments,
        data_collator=default_data_collator,
        train_dataset=data,
        eval_dataset=data,
        compute_metrics=accuracy,
        callbacks=[history := History()],
    )
    trainer.train(resume and str(resume))
    trainer.save_model()
    return history.figures


@paddle.no_grad()
def logits(model):
    model.eval()
    outputs = model(paddle.to_tensor(IDS[:2]))
    return (outputs if isinstance(outputs, paddle.Tensor) else outputs[0]).numpy().ravel().tolist()


def load(model_class, folder):
    """Start the automatic names again, as a new process would. The optimizer's state is stored under them."""
    paddle.utils.unique_name.switch()
    return model_class.from_pretrained(str(folder))


def with_lora(start, own):
    """The adapters start from a file, as each framework draws its own random numbers."""
    base = functools.partial(load, transformers.LlamaForCausalLM, start / "llama")
    if start == own:
        config = LoRAConfig(target_modules=[".*q_proj", ".*v_proj"], r=4, lora_alpha=8, dtype="float32")
        LoRAModel(base(), config).save_pretrained(str(start / "adapters"))
    model = LoRAModel.from_pretrained(base(), str(start / "adapters"))
    model.mark_only_lora_as_trainable()
    before = {name: tensor.numpy().copy() for name, tensor in model.state_dict().items()}
    found = train(model, TEXTS, own / "lora-run")
    changed = [name for name, tensor in model.state_dict().items() if (tensor.numpy() != before[name]).any()]
    model.merge()
    return found | {"changed": changed, "logits": logits(model)}


def run(own, start):
    """Train from the weights in `start`, which are made first if that is this run's folder."""
    found = {}
    for family, (model_class, data, settings) in MODELS.items():
        if start == own:
            model_class(model_class.config_class(**SIZES, **settings)).save_pretrained(str(start / family))
        model = load(model_class, start / family)
        found[family] = train(model, data, own / f"{family}-run") | {"logits": logits(model)}
        model.save_pretrained(str(own / f"{family}-safetensors"), safe_serialization=True)
    return found | {"lora": with_lora(start, own)}


def take_over(own, source):
    """Load the models that a run saved, in each form, and resume from its third step."""
    found = {}
    for family, (model_class, data, _) in MODELS.items():
        found[family] = {
            form: logits(load(model_class, source / f"{family}-{form}")) for form in ("run", "safetensors")
        }
        checkpoint = source / f"{family}-run" / "checkpoint-3"
        found[family] |= train(load(model_class, source / f"{family}-run"), data, own / "resumed", checkpoint)
    return found


def main(own, start, *sources):
    found = {} if (own / "lora-run").exists() else {"trained": run(own, start)}
    found |= {source.name: take_over(own, source) for source in sources}
    (own / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
