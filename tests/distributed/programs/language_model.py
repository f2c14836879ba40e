"""A small language model with tied embeddings, written once of plain layers and once for a fleet."""

import numpy as np
import paddle
from paddle import nn
from paddle.distributed import collective, fleet
from paddle.distributed.fleet import meta_parallel as parallel
from paddle.distributed.fleet.utils import sequence_parallel_utils as sequence

WORDS, WIDTH, LENGTH, BLOCKS, IGNORED = 16, 8, 4, 4, -100


class Whole(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.blocks = nn.LayerList(
            nn.LayerDict(
                {"norm": nn.LayerNorm(WIDTH), "up": nn.Linear(WIDTH, 12), "down": nn.Linear(12, WIDTH)}
            )
            for _ in range(BLOCKS)
        )

    def forward(self, ids, gains, labels):
        x = self.embedding(ids)
        for block in self.blocks:
            x = x + gains.unsqueeze(-1) * block.down(block.up(block.norm(x)).tanh())
        logits = paddle.matmul(x, self.embedding.weight, transpose_y=True)
        return nn.functional.cross_entropy(logits, labels, reduction="none").mean()


class Embedding(parallel.VocabParallelEmbedding):
    def __init__(self, cuts_sequence):
        super().__init__(WORDS, WIDTH)
        self.cuts_sequence = cuts_sequence

    def forward(self, inputs):
        """Stages pass on a tuple, with the sequence first and with an entry that needs no gradient."""
        ids, gains = inputs
        pair = super().forward(ids.T), gains.T.unsqueeze(-1)
        return tuple(map(sequence.ScatterOp.apply, pair)) if self.cuts_sequence else pair


class Block(nn.Layer):
    def __init__(self, index, cuts_sequence):
        super().__init__()
        self.index, self.norm = index, nn.LayerNorm(WIDTH)
        if cuts_sequence:
            self.up = sequence.ColumnSequenceParallelLinear(WIDTH, 12, has_bias=True, gather_output=False)
            self.down = sequence.RowSequenceParallelLinear(12, WIDTH, input_is_parallel=True)
            for parameter in self.norm.parameters():
                sequence.mark_as_sequence_parallel_parameter(parameter)
        else:
            self.up = parallel.ColumnParallelLinear(WIDTH, 12, has_bias=True, gather_output=index % 2 == 0)
            self.down = parallel.RowParallelLinear(12, WIDTH, input_is_parallel=index % 2 == 1)

    def forward(self, inputs):
        x, gains = inputs
        return x + gains * self.down(self.up(self.norm(x)).tanh()), gains


def head(embedding, inputs):
    x = sequence.GatherOp.apply(inputs[0]) if embedding.cuts_sequence else inputs[0]
    x = collective._c_identity(x, embedding.model_parallel_group)
    return paddle.matmul(x, embedding.weight, transpose_y=True)


def loss_of(logits, labels):
    return parallel.ParallelCrossEntropy()(logits, labels.T).mean()


class Spread(nn.Layer):
    def __init__(self, cuts_sequence):
        super().__init__()
        self.embedding = Embedding(cuts_sequence)
        self.blocks = nn.Sequential(*(Block(index, cuts_sequence) for index in range(BLOCKS)))

    def forward(self, ids, gains, labels):
        return loss_of(head(self.embedding, self.blocks(self.embedding((ids, gains)))), labels)


def staged(cuts_sequence, **options):
    layers = [
        parallel.SharedLayerDesc("words", Embedding, cuts_sequence=cuts_sequence),
        *(parallel.LayerDesc(Block, index, cuts_sequence) for index in range(BLOCKS)),
        parallel.SharedLayerDesc("words", Embedding, head, cuts_sequence=cuts_sequence),
    ]
    grid = fleet.get_hybrid_communicate_group().topology()
    return parallel.PipelineLayer(layers, topology=grid, loss_fn=loss_of, **options)


def counterparts(model, weights):
    """Yield each parameter of this rank, with its part of the whole model's array."""
    group = fleet.get_hybrid_communicate_group().get_model_parallel_group()
    for layer in model.sublayers():
        if isinstance(layer, Embedding | Block):
            prefix = f"blocks.{layer.index}." if isinstance(layer, Block) else "embedding."
            for name, parameter in layer.named_parameters():
                array = weights[prefix + name]
                if parameter.is_distributed:
                    array = np.split(array, group.nranks, parameter.split_axis)[group.rank]
                yield parameter, array


def batches(count, size):
    random = np.random.default_rng(0)
    for _ in range(count):
        ids = random.integers(WORDS, size=(size, LENGTH))
        labels = np.where(random.random(ids.shape) < 0.2, IGNORED, (ids * 3 + 1) % WORDS)
        yield [*map(paddle.to_tensor, (ids, random.random(ids.shape, np.float32), labels))]
