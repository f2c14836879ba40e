"""Training steps of the networks in `gpu_networks`, through yuloh's public API and through PyTorch's.

ResNet-50 takes Momentum. BERT-base takes AdamW, with dropout and its gradients clipped by their joint norm.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch
from gpu_networks import TorchLayers, Weights, affine, dense, filter_and_norm, table

import yuloh as paddle
from yuloh.nn import functional as F

DEVICES = {"yuloh": "gpu", "torch": "cuda"}
RATE = 1e-5

Network = Callable[..., Any]
Step = Callable[[Sequence[Any]], float]  # takes the inputs and then the labels, and returns the loss


class YulohTraining(Weights):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self._dropout = dropout

    def convert(self, array: Any) -> Any:
        return paddle.nn.Parameter(paddle.to_tensor(array, place=DEVICES["yuloh"]))

    def conv_norm(self, x: Any, inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        filter, mean, variance, *norm = self.take(filter_and_norm, outputs, inputs, size, size)
        if not mean.stop_gradient:
            mean.stop_gradient = variance.stop_gradient = True
        return F.batch_norm(F.conv2d(x, filter, None, stride, size // 2), mean, variance, *norm, True)

    def linear(self, x: Any, inputs: int, outputs: int) -> Any:
        return F.linear(x, *self.take(_transposed_dense, outputs, inputs))

    def layer_norm(self, x: Any) -> Any:
        return F.layer_norm(x, x.shape[-1:], *self.take(affine, x.shape[-1]), 1e-12)

    def embed(self, ids: Any, count: int, width: int) -> Any:
        return F.embedding(ids, *self.take(table, count, width))

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        parts = [x.reshape([*query.shape[:2], heads, -1]) for x in (query, key, value)]
        return F.scaled_dot_product_attention(*parts, dropout_p=self._dropout).reshape(query.shape)

    def drop(self, x: Any) -> Any:
        return F.dropout(x, self._dropout)

    def max_pool(self, x: Any) -> Any:
        return F.max_pool2d(x, 3, 2, 1)

    def global_pool(self, x: Any) -> Any:
        return x.mean([2, 3])

    def first_token(self, x: Any) -> Any:
        return x[:, 0]

    def activate(self, name: str, x: Any) -> Any:
        return getattr(F, name)(x)


def _transposed_dense(random: Any, outputs: int, inputs: int) -> list[Any]:
    weight, bias = dense(random, outputs, inputs)
    return [weight.T.copy(), bias]


class TorchTraining(TorchLayers):
    def __init__(self, dropout: float) -> None:
        super().__init__(torch)
        self._dropout = dropout

    def convert(self, array: Any) -> Any:
        return torch.from_numpy(array).to(DEVICES["torch"]).requires_grad_()

    def conv_norm(self, x: Any, inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        filter, mean, variance, *norm = self.take(filter_and_norm, outputs, inputs, size, size)
        if mean.requires_grad:
            mean.requires_grad = variance.requires_grad = False
        x = self._functions.conv2d(x, filter, None, stride, size // 2)
        return self._functions.batch_norm(x, mean, variance, *norm, True)

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        parts = (x.view(*query.shape[:2], heads, -1).transpose(1, 2) for x in (query, key, value))
        out = self._functions.scaled_dot_product_attention(*parts, dropout_p=self._dropout)
        return out.transpose(1, 2).reshape(query.shape)

    def drop(self, x: Any) -> Any:
        return self._functions.dropout(x, self._dropout)


def _forward(network: Network, layers: Weights, inputs: Sequence[Any]) -> Any:
    """The copy shares the weights. So a pass changes no Python state, which capture would have to follow."""
    return network(copy.copy(layers), *inputs)


def _with_yuloh(network: Network, is_bert: bool, dropout: float, *, captured: bool) -> Step:
    layers, optimizer = YulohTraining(dropout), None

    def step(*tensors: Any) -> Any:
        loss = F.cross_entropy(_forward(network, layers, tensors[:-1]), tensors[-1])
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        return loss.detach()

    step = paddle.jit.to_static(step, full_graph=True) if captured else step

    def run(batch: Sequence[Any]) -> float:
        nonlocal optimizer
        tensors = [paddle.to_tensor(data, place=DEVICES["yuloh"]) for data in batch]
        if optimizer is None:
            with paddle.no_grad():
                _forward(network, layers, tensors[:-1])  # makes the weights
            weights = [weight for weight in layers.all() if not weight.stop_gradient]
            if is_bert:
                clip = paddle.nn.ClipGradByGlobalNorm(1.0)
                optimizer = paddle.optimizer.AdamW(RATE, parameters=weights, grad_clip=clip)
            else:
                optimizer = paddle.optimizer.Momentum(RATE, 0.9, weights, weight_decay=1e-4)
        return step(*tensors).item()

    return run


def _with_torch(network: Network, is_bert: bool, dropout: float) -> Step:
    layers, optimizer = TorchTraining(dropout), None

    def run(batch: Sequence[Any]) -> float:
        nonlocal optimizer
        *inputs, labels = (torch.from_numpy(data).to(DEVICES["torch"]) for data in batch)
        loss = torch.nn.functional.cross_entropy(_forward(network, layers, inputs), labels)
        if optimizer is None:
            weights = [weight for weight in layers.all() if weight.requires_grad]
            if is_bert:
                optimizer = torch.optim.AdamW(weights, RATE, fused=True)
            else:
                optimizer = torch.optim.SGD(weights, RATE, 0.9, weight_decay=1e-4, fused=True)
        loss.backward()
        if is_bert:
            torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return run


def steps(name: str, network: Network, dropout: float) -> list[Step]:
    """Return yuloh's step, eager and captured, and PyTorch's. Each has its own copy of the same weights."""
    is_bert = name.startswith("BERT")
    ours = [_with_yuloh(network, is_bert, dropout, captured=captured) for captured in (False, True)]
    return [*ours, _with_torch(network, is_bert, dropout)]
