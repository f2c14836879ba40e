"""Recurrent layers: a cell run along a batch of padded sequences, in one direction or both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._engine.ir.sizes import known, same
from ...tensor._arguments import converted, dtype_of, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from .. import functional
from ._cells import GRUCell, LSTMCell, RNNCellBase, SimpleRNNCell, leaves, map_nested, where_rows
from ._looping import traced_steps
from .container import LayerList
from .layers import Layer

__all__ = ["GRU", "LSTM", "RNN", "BiRNN", "GRUCell", "LSTMCell", "RNNCellBase", "SimpleRNN", "SimpleRNNCell"]

_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def rnn(
    cell: Any,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    is_reverse: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """Step `cell` along `inputs`, and return its stacked outputs and last states.

    Past a sequence's length its states stay as they were, but its outputs are not zeroed.
    """
    axis, states = 0 if time_major else 1, initial_states
    if same(steps := shape_of(leaves(inputs)[0])[axis], 0):
        raise ValueError(f"rnn: the inputs have no steps on axis {axis}.")
    if states is None:
        states = cell.get_initial_states(batch_ref=inputs, batch_dim_idx=1 - axis)

    def advance(x: Any, states: Any, time: Any) -> tuple[Any, Any]:
        output, new = cell(x, states, **kwargs)
        if sequence_length is not None:
            new = where_rows(C.greater_than(sequence_length, time), new, states)
        return output, new

    def step(number: Tensor, states: Any) -> tuple[Any, Any, Tensor]:
        time = C.reshape(C.subtract(steps - 1, number) if is_reverse else number, [])
        x = map_nested(lambda x: C.gather(x, time, axis), inputs)
        time = time if sequence_length is None else converted(time, dtype_of(sequence_length))
        return *advance(x, states, time), C.less_than(number, steps - 1)

    if not known(steps):
        stacked, states = traced_steps(step, states, axis, steps)
        return map_nested(lambda x: C.flip(x, [axis]), stacked) if is_reverse else stacked, states
    # One op cuts all the steps, so that backward joins their gradients once.
    supplies = map_nested(lambda x: iter(C.unbind(x, axis)[:: -1 if is_reverse else 1]), inputs)
    outputs: list[Any] = [None] * steps
    for time in range(steps)[:: -1 if is_reverse else 1]:
        outputs[time], states = advance(map_nested(next, supplies), states, time)
    return map_nested(lambda *parts: C.stack(parts, axis), *outputs), states


def birnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """Run a cell each way, and return their outputs joined on the last axis and the pair of last states."""
    first_fw, first_bw = (None, None) if initial_states is None else initial_states
    out_fw, last_fw = rnn(cell_fw, inputs, first_fw, sequence_length, time_major, False, **kwargs)
    out_bw, last_bw = rnn(cell_bw, inputs, first_bw, sequence_length, time_major, True, **kwargs)
    return map_nested(lambda *pair: C.concat(pair, -1), out_fw, out_bw), (last_fw, last_bw)


def split_states(states: Any, bidirectional: bool = False, state_components: int = 1) -> list[Any]:
    """Turn states of shape [layers * directions, batch, size] into a list with each layer's."""
    if state_components == 1:
        scans = C.unbind(states, 0)
    else:
        scans = list(zip(*(C.unbind(state, 0) for state in states), strict=True))
    return list(zip(scans[::2], scans[1::2], strict=True)) if bidirectional else scans


def concat_states(states: Any, bidirectional: bool = False, state_components: int = 1) -> Any:
    """Undo `split_states`."""
    flat = leaves(states)
    stacked = tuple(C.stack(flat[first::state_components], 0) for first in range(state_components))
    return stacked[0] if state_components == 1 else stacked


class RNN(Layer):
    """Runs any cell along inputs of shape [batch, time, ...], or [time, batch, ...] with `time_major`."""

    def __init__(self, cell: Any, is_reverse: bool = False, time_major: bool = False) -> None:
        super().__init__()
        self.cell = cell
        self.is_reverse, self.time_major = is_reverse, time_major

    def forward(
        self, inputs: Any, initial_states: Any = None, sequence_length: Tensor | None = None, **kwargs: Any
    ) -> tuple[Any, Any]:
        return rnn(
            self.cell, inputs, initial_states, sequence_length, self.time_major, self.is_reverse, **kwargs
        )


class BiRNN(Layer):
    """Runs one cell forward and another backward, and joins their outputs on the last axis."""

    def __init__(self, cell_fw: Any, cell_bw: Any, time_major: bool = False) -> None:
        super().__init__()
        if cell_fw.input_size != cell_bw.input_size:
            raise ValueError(
                f"BiRNN: the cells' input sizes differ: {cell_fw.input_size} and {cell_bw.input_size}."
            )
        self.cell_fw, self.cell_bw = cell_fw, cell_bw
        self.time_major = time_major

    def forward(
        self, inputs: Any, initial_states: Any = None, sequence_length: Tensor | None = None, **kwargs: Any
    ) -> tuple[Any, Any]:
        if isinstance(initial_states, list | tuple) and len(initial_states) != 2:
            raise AssertionError(
                f"BiRNN: initial_states has {len(initial_states)} entries, not one for each cell."
            )
        return birnn(
            self.cell_fw, self.cell_bw, inputs, initial_states, sequence_length, self.time_major, **kwargs
        )


class RNNBase(LayerList):
    """A stack of RNN or BiRNN layers of one of the standard cells, with dropout between them.

    Each parameter is also an attribute such as `weight_ih_l0_reverse`, so a state dict holds it twice.
    """

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
    ) -> None:
        super().__init__()
        if direction not in ("forward", "bidirect", "bidirectional"):
            raise ValueError(f"{mode}: direction is {direction!r}, but must be 'forward' or 'bidirect'.")
        if mode not in ("LSTM", "GRU", "RNN_TANH", "RNN_RELU") or (proj_size and mode != "LSTM"):
            raise ValueError(f"RNNBase: there is no cell of mode {mode!r} with proj_size {proj_size}.")
        self.mode, self.input_size, self.hidden_size = mode, input_size, hidden_size
        self.dropout, self.time_major, self.num_layers = dropout, time_major, num_layers
        self.num_directions = 1 if direction == "forward" else 2
        self.state_components = 2 if mode == "LSTM" else 1
        self.proj_size = proj_size
        self.could_use_cudnn = not proj_size  # whether the `rnn` op runs the stack
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        for layer in range(num_layers):
            width = self.num_directions * (proj_size or hidden_size) if layer else input_size
            cells = [self._new_cell(width, attrs) for _ in range(self.num_directions)]
            self.append(
                RNN(cells[0], False, time_major) if len(cells) == 1 else BiRNN(cells[0], cells[1], time_major)
            )
            for cell, suffix in zip(cells, ("", "_reverse"), strict=False):
                for name, attr in zip(_WEIGHTS, attrs, strict=True):
                    if attr is not False or name.startswith("weight"):
                        setattr(self, f"{name}_l{layer}{suffix}", getattr(cell, name))

    def _new_cell(self, width: int, attrs: tuple[Any, Any, Any, Any]) -> RNNCellBase:
        if self.mode == "LSTM":
            return LSTMCell(width, self.hidden_size, *attrs, self.proj_size)
        if self.mode == "GRU":
            return GRUCell(width, self.hidden_size, *attrs)
        return SimpleRNNCell(width, self.hidden_size, self.mode.removeprefix("RNN_").lower(), *attrs)

    def flatten_parameters(self) -> None:
        """Do nothing: the kernels read each parameter where it is."""

    def forward(
        self, inputs: Tensor, initial_states: Any = None, sequence_length: Tensor | None = None
    ) -> tuple[Tensor, Any]:
        """Return the last layer's outputs, and the last states as [layers * directions, batch, size]."""
        if ndim_of(inputs) != 3:
            raise ValueError(
                f"{type(self).__name__}: inputs must have 3 axes, but have shape {shape_of(inputs)}."
            )
        if initial_states is None:
            lead = self.num_layers * self.num_directions, shape_of(inputs)[1 if self.time_major else 0]
            sizes = (self.proj_size or self.hidden_size, self.hidden_size)[: self.state_components]
            initial_states = [C.full([*lead, size], 0, dtype_of(inputs)) for size in sizes]
        run = self._run_op if self.could_use_cudnn else self._run_cells
        out, states = run(inputs, leaves(initial_states), sequence_length)
        return out, tuple(states) if self.state_components > 1 else states[0]

    def _run_op(self, x: Tensor, states: Sequence[Tensor], lengths: Tensor | None) -> tuple[Tensor, Any]:
        cells = [cell for layer in self for cell in layer._sub_layers.values()]
        weights = [
            getattr(cell, name) for names in (_WEIGHTS[:2], _WEIGHTS[2:]) for cell in cells for name in names
        ]
        sizes = self.input_size, self.hidden_size, self.num_layers
        x = x if self.time_major else C.transpose(x, [1, 0, 2])
        out, _, states, _ = C.rnn(
            x,
            states,
            weights,
            lengths,
            None,
            self.dropout,
            self.num_directions == 2,
            *sizes,
            self.mode,
            0,
            not self.training,
        )
        return out if self.time_major else C.transpose(out, [1, 0, 2]), states

    def _run_cells(self, x: Tensor, states: Sequence[Tensor], lengths: Tensor | None) -> tuple[Tensor, Any]:
        layout, last = (self.num_directions == 2, self.state_components), []
        firsts = split_states(states if len(states) > 1 else states[0], *layout)
        for index, (layer, first) in enumerate(zip(self, firsts, strict=True)):
            x = functional.dropout(x, self.dropout, training=self.training) if index else x
            x, state = layer(x, first, lengths)
            last.append(state)
        return x, leaves(concat_states(last, *layout))

    def extra_repr(self) -> str:
        defaults = {"num_layers": 1, "time_major": False, "dropout": 0}
        shown = (
            f", {name}={getattr(self, name)}"
            for name, usual in defaults.items()
            if getattr(self, name) != usual
        )
        return f"{self.input_size}, {self.hidden_size}{''.join(shown)}"


class SimpleRNN(RNNBase):
    """Layers of SimpleRNNCell. Outputs past a sequence's length are zeros."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        activation: str = "tanh",
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        if activation not in ("tanh", "relu"):
            raise ValueError(f"SimpleRNN: activation is {activation!r}, but must be 'tanh' or 'relu'.")
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        mode = f"RNN_{activation.upper()}"
        super().__init__(mode, input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs)
        self.activation = activation


class LSTM(RNNBase):
    """Layers of LSTMCell, whose states are the pair (h, c)."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(
            "LSTM", input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs, proj_size
        )


class GRU(RNNBase):
    """Layers of GRUCell. Outputs past a sequence's length are zeros."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__("GRU", input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs)
