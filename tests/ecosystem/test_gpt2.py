"""The GPT-2 example against `transformers`. Both fetch the published weights by name."""

import os
import subprocess

from tests.ecosystem.environments import ENVIRONMENTS, ROOT

PROMPTS = ["A sculling oar is", "def fibonacci(n):", "In 1905, the mayor of Shanghai"]

PEER = """
import sys
from transformers import AutoModelForCausalLM, AutoTokenizer

name = "openai-community/gpt2"
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
for prompt in sys.argv[1:]:
    ids = model.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=40, do_sample=False)
    print(tokenizer.decode(ids[0], skip_special_tokens=True, clean_up_tokenization_spaces=False))
"""


def printed(environment, *arguments):
    variables = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONPATH": str(ROOT / "src")}
    command = [ENVIRONMENTS / environment / "bin/python", *arguments, *PROMPTS]
    return subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_greedy_text_is_the_same():
    ours = printed("toolkits", ROOT / "examples/gpt2/generate.py")
    assert len(ours.split()) > 60
    assert ours == printed("paddle3", "-c", PEER)
