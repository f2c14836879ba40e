import importlib
import inspect

from tests.api.catalog import outcome

SIGNATURES = {
    "communication.stream": "all_gather all_reduce alltoall alltoall_single broadcast gather recv reduce "
    "reduce_scatter scatter send",
    "fleet": "init",
    "fleet.layers.mpu.mp_ops": "_c_concat _c_identity _c_lookup_table _c_softmax_with_cross_entropy _c_split "
    "_mp_allreduce",
    "fleet.layers.mpu.random": "dropout model_parallel_random_seed",
    "fleet.meta_optimizers.dygraph_optimizer": "DygraphShardingOptimizer HybridParallelOptimizer",
    "fleet.meta_parallel": "ColumnParallelLinear LayerDesc ParallelCrossEntropy PipelineLayer "
    "PipelineParallel RowParallelLinear SharedLayerDesc VocabParallelEmbedding",
    "fleet.recompute": "recompute recompute_hybrid recompute_sequential",
    "fleet.utils.hybrid_parallel_util": "broadcast_dp_parameters broadcast_input_data "
    "broadcast_mp_parameters fused_allreduce_gradients fused_allreduce_gradients_with_group",
    "fleet.utils.mix_precision_utils": "MixPrecisionLayer MixPrecisionOptimizer",
    "fleet.utils.sequence_parallel_utils": "ColumnSequenceParallelLinear RowSequenceParallelLinear "
    "register_sequence_parallel_allreduce_hooks",
    "parallel": "sync_params_buffers",
}


def module(paddle, name):
    return importlib.import_module(f"{paddle.__name__}.distributed.{name}")


def case_signatures(paddle, make):
    def described(item):
        return [f"{one.name}={one.default!r}" for one in inspect.signature(item).parameters.values()]

    pipeline = module(paddle, "fleet.meta_parallel").PipelineParallel
    methods = (pipeline.train_batch, pipeline.eval_batch, pipeline.forward_backward_pipeline)
    return [
        *(
            described(getattr(module(paddle, path), name))
            for path in SIGNATURES
            for name in SIGNATURES[path].split()
        ),
        *map(described, methods),
    ]


def case_grid(paddle, make):
    kind = module(paddle, "fleet").CommunicateTopology
    grid = kind(["data", "pipe", "sharding", "model"], [2, 3, 1, 2])
    return [
        list(kind().get_hybrid_group_names()),
        [list(grid.get_coord(rank)) for rank in range(grid.world_size())],
        [grid.get_comm_list(axis) for axis in grid.get_hybrid_group_names()],
        grid.get_axis_list("pipe", 1),
        grid.get_fused_ranks(["data", "model"]),
        grid.get_rank_from_stage(7, pipe=2),
        grid.get_rank(data=1, pipe=1, sharding=0, model=1),
        outcome(lambda: grid.get_coord(12)),
    ]


def case_segments(paddle, make):
    layers = module(paddle, "fleet.meta_parallel.parallel_layers.pp_layers")
    linear, relu = layers.LayerDesc(paddle.nn.Linear, 2, 2, name="a"), layers.LayerDesc(paddle.nn.ReLU)
    mixed = [relu, linear, relu, linear, relu, paddle.nn.Tanh(), linear, linear, abs]
    arguments = [
        *(([linear] * count, parts) for count, parts in [(7, 2), (7, 3), (10, 4), (5, 4), (4, 4), (3, 4)]),
        *(
            (mixed, 2, method)
            for method in ("layer:Linear", "layer:NEAR", "layer:tanh|abs", [0, 3], [0, 3, 9])
        ),
        (mixed, 3, "layer:Linear"),
        (mixed, 2, "layer:Linear", 2),
    ]
    return [
        repr(linear),
        *(outcome(lambda own=own: layers.SegmentLayers(*own).do_segment()) for own in arguments),
    ]


def case_strategy(paddle, make):
    strategy = module(paddle, "fleet").DistributedStrategy()
    strategy.pipeline_configs = {"accumulate_steps": 3}
    strategy.hybrid_configs = {"mp_degree": 2, "order": ["pp", "dp", "mp"], "pp_configs": {"profiling": True}}
    strategy.hybrid_configs["mp_configs"].sync_grad = True
    hybrid = strategy.hybrid_configs
    return [
        sorted(map(str, strategy.pipeline_configs.items())),
        [hybrid[f"{axis}_degree"] for axis in ("dp", "pp", "sharding", "sep", "mp")],
        [hybrid["mp_configs"].sync_grad, hybrid["mp_configs"].sync_param, hybrid["pp_configs"].profiling],
        [strategy.hybrid_parallel_order, strategy.sync_param_name, strategy.fuse_grad_size_in_MB],
        outcome(lambda: setattr(strategy, "unknown", 1)),
        outcome(lambda: setattr(strategy, "hybrid_configs", {"unknown": 1})),
    ]
