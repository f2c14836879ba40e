import tempfile
from pathlib import Path

from tests.api.training import parameters_of


def case_viterbi(paddle, make):
    text, lengths = paddle.text, paddle.to_tensor([5, 1, 3])
    potentials, transitions = paddle.to_tensor(make([3, 6, 5])), paddle.to_tensor(make([5, 5]))
    return (
        [*map(parameters_of, [text.viterbi_decode, text.ViterbiDecoder.__init__])],
        text.viterbi_decode(potentials, transitions, lengths),
        text.ViterbiDecoder(transitions, include_bos_eos_tag=False)(potentials, lengths),
        list(text.ViterbiDecoder(paddle.create_parameter([5, 5], "float32")).state_dict()),
    )


def case_md5file(paddle, make):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "data").write_bytes(bytes(range(256)) * 5000)
        return paddle.dataset.common.md5file(str(path))


def case_padding_set_later(paddle, make):
    table = paddle.nn.Embedding(3, 2, weight_attr=paddle.nn.initializer.Assign(make([3, 2])))
    table.padding_idx = 1
    return table.padding_idx, table(paddle.to_tensor([0, 1])), table.weight
