"""`yuloh inspect --graph`."""

from xml.etree import ElementTree

import yuloh as paddle
from tests.support.architectures import build
from yuloh._cli import main


def drawn(folder, *flags):
    assert not main(["inspect", str(folder), "--graph", str(folder / "graph.svg"), *flags])
    picture = ElementTree.parse(folder / "graph.svg").getroot()
    return [row.find("{*}text").text for row in picture.findall("{*}g")], picture


def test_the_graph_is_drawn_before_and_after_fusion(tmp_path):
    net = paddle.nn.Sequential(paddle.nn.Linear(2, 3), paddle.nn.ReLU())
    name = '<a & "b">\x01'
    paddle.jit.save(net, tmp_path / "model", [paddle.static.InputSpec([None, 2], name=name)])
    ends = ['input <a & "b">\ufffd', "output fetch_name_0"]
    titles, picture = drawn(tmp_path)
    assert titles == [ends[0], "linear_v2", "relu", ends[1]]
    assert len(picture.findall("{*}path")) == 3
    assert drawn(tmp_path, "--fused")[0] == [ends[0], "matmul", "add > relu", ends[1]]


def test_a_loop_is_framed(tmp_path):
    net, specs, _ = build(paddle, "greedy_decoder")
    paddle.jit.save(net, tmp_path / "model", specs)
    titles, picture = drawn(tmp_path, "--shape", "1,3")
    assert titles.index("while") < titles.index("tanh") < titles.index("yield") < titles.index("end of while")
    assert picture.findall("{*}rect[@class='block']")


def test_fused_alone_is_refused(tmp_path, capsys):
    assert main(["inspect", str(tmp_path), "--fused"])
    assert "--fused needs --graph" in capsys.readouterr().err
