from tests.api.catalog import outcome, parameters_of
from tests.api.gradients import differentiated
from tests.api.layers import layout, seeded


def case_signatures(paddle, make):
    names = ["RNN", "BiRNN", "SimpleRNN", "LSTM", "GRU", "SimpleRNNCell", "LSTMCell", "GRUCell"]
    layers = [getattr(paddle.nn, name) for name in names]
    functions = [paddle.nn.RNNCellBase.get_initial_states, paddle.nn.layer.rnn.rnn, paddle.nn.layer.rnn.birnn]
    return [*map(parameters_of, functions + [f for layer in layers for f in (layer.__init__, layer.forward)])]


def case_names(paddle, make):
    nn = paddle.nn
    layers = [
        nn.LSTM(2, 3, 2, "bidirect", True, 0.2),
        nn.GRU(2, 3, 2),
        nn.SimpleRNN(2, 3, activation="relu"),
        nn.LSTM(2, 3, proj_size=2),
        nn.GRUCell(2, 3, bias_ih_attr=False, weight_hh_attr=paddle.ParamAttr("mine")),
    ]
    return [
        [layer.full_name(), layout(layer), [one.name for one in layer.parameters()], repr(layer)]
        for layer in layers
    ]


def case_cells(paddle, make):
    nn, x, hidden = paddle.nn, make([2, 3]), make([2, 4])
    pair = paddle.to_tensor(make([2, 2])), paddle.to_tensor(hidden)
    frozen = nn.SimpleRNNCell(3, 4, "tanh", False, False, False, False)
    return [
        differentiated(paddle, make, seeded(nn.SimpleRNNCell(3, 4), make), x),
        differentiated(paddle, make, seeded(nn.SimpleRNNCell(3, 4, "relu"), make), x, hidden, varying=2),
        differentiated(paddle, make, seeded(nn.GRUCell(3, 4), make), x, hidden, varying=2),
        differentiated(paddle, make, seeded(nn.LSTMCell(3, 4), make), x),
        differentiated(paddle, make, seeded(nn.LSTMCell(3, 4, proj_size=2), make), x, pair),
        differentiated(paddle, make, frozen, x, hidden),
    ]


def case_initial_states(paddle, make):
    cell, x = paddle.nn.LSTMCell(3, 2), paddle.to_tensor(make([4, 3]))
    return [
        cell.get_initial_states(x),
        cell.get_initial_states([x], [1, 2], None, 0.5, 1),
    ]


def case_stepped_cells(paddle, make):
    nn, x, lengths = paddle.nn, make([3, 3, 2]), make.values([2, 3, 1], "int64")
    both = nn.BiRNN(nn.LSTMCell(2, 2), nn.LSTMCell(2, 2), time_major=True)
    return [
        differentiated(paddle, make, seeded(nn.RNN(nn.GRUCell(2, 2)), make), x, make([3, 2]), varying=2),
        differentiated(paddle, make, seeded(nn.RNN(nn.LSTMCell(2, 2), True), make), x, None, lengths),
        differentiated(paddle, make, seeded(both, make), x, None, lengths.astype("int32")),
    ]


def case_own_cell(paddle, make):
    class Running(paddle.nn.RNNCellBase):
        state_shape = (2,)

        def forward(self, inputs, states, gain):
            total = states + inputs[0] * inputs[1] * gain
            return {"total": total, "twice": [total * 2]}, total

    return paddle.nn.RNN(Running())([paddle.to_tensor(make([2, 3, 2])) for _ in range(2)], gain=0.5)


def case_stacks(paddle, make):
    nn, x, lengths = paddle.nn, make([3, 4, 2]), make.values([2, 4, 1], "int64")
    states = paddle.to_tensor(make([4, 3, 2])), paddle.to_tensor(make([4, 3, 2]))
    projected = nn.LSTM(2, 3, 2, "bidirect", proj_size=2)
    for layer in projected:
        seeded(layer, make)
    dropping = nn.GRU(2, 2, 2, dropout=0.5)
    dropping.eval()
    return [
        differentiated(paddle, make, seeded(nn.LSTM(2, 2, 2, "bidirect"), make), x, states),
        differentiated(paddle, make, seeded(nn.LSTM(2, 2, 2, "bidirect"), make), x, None, lengths),
        seeded(nn.LSTM(2, 2, 2, "bidirect"), make)(paddle.to_tensor(x), states, paddle.to_tensor(lengths)),
        differentiated(
            paddle, make, seeded(nn.GRU(2, 3, 2, time_major=True), make), x, make([2, 4, 3]), varying=2
        ),
        differentiated(paddle, make, seeded(nn.SimpleRNN(2, 2, 1, "bidirectional"), make), x, None, lengths),
        differentiated(paddle, make, seeded(nn.SimpleRNN(2, 3, activation="relu"), make), x),
        differentiated(paddle, make, projected.forward, x, None, lengths),
        seeded(dropping, make)(paddle.to_tensor(x)),
    ]


def case_errors(paddle, make):
    nn = paddle.nn
    return [
        outcome(nn.LSTM, 2, 3, direction="backward"),
        outcome(nn.SimpleRNN, 2, 3, activation="gelu"),
        outcome(nn.LSTMCell, 2, 0),
        outcome(nn.LSTMCell, 2, 3, proj_size=3),
        outcome(nn.BiRNN, nn.GRUCell(2, 3), nn.GRUCell(3, 3)),
        outcome(lambda: nn.RNNCellBase().state_shape),
    ]


def case_beam_search(paddle, make):
    nn = paddle.nn
    embed, cell, project = (
        seeded(layer, make) for layer in (nn.Embedding(4, 3), nn.LSTMCell(3, 3), nn.Linear(3, 4))
    )
    decoder = nn.BeamSearchDecoder(cell, 0, 1, 3, embed, lambda hidden: project(hidden) * 3)
    states = paddle.to_tensor(make([2, 3])), paddle.to_tensor(make([2, 3]))
    with paddle.no_grad():
        return [
            [parameters_of(nn.dynamic_decode), parameters_of(nn.BeamSearchDecoder.__init__)],
            nn.dynamic_decode(decoder, states, 4, return_length=True),
            nn.dynamic_decode(decoder, states, 1, output_time_major=True),
            decoder.tile_beam_merge_with_batch(states[0], 2),
        ]


def case_own_decoder(paddle, make):
    class Countdown(paddle.nn.decode.Decoder):
        def initialize(self, inits):
            return inits, inits, inits[:, 0] < 0

        def step(self, time, inputs, states, by):
            return states + time.astype("float32"), states - by, inputs, states[:, 0] <= by

    start = paddle.to_tensor([[1.0], [3.0]])
    return [
        paddle.nn.dynamic_decode(Countdown(), start, impute_finished=imputes, return_length=True, by=1.0)
        for imputes in (False, True)
    ]
