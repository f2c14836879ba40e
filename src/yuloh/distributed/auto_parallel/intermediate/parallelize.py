"""Spreading a model by a plan. That is not supported."""

from ..._refusals import AUTO_PARALLEL, refused_class, refused_function

ColWiseParallel = refused_class("ColWiseParallel", AUTO_PARALLEL, lambda gather_output=False: None)
ContextParallel = refused_class("ContextParallel", AUTO_PARALLEL, lambda backend="p2p": None)
ConvParallel = refused_class("ConvParallel", AUTO_PARALLEL)
PrepareContextParallel = refused_class("PrepareContextParallel", AUTO_PARALLEL, lambda backend="p2p": None)
PrepareLayerInput = refused_class("PrepareLayerInput", AUTO_PARALLEL, lambda fn=None: None)
PrepareLayerOutput = refused_class("PrepareLayerOutput", AUTO_PARALLEL, lambda fn=None: None)
RowWiseParallel = refused_class("RowWiseParallel", AUTO_PARALLEL, lambda is_input_parallel=True: None)
SequenceParallelBegin = refused_class(
    "SequenceParallelBegin", AUTO_PARALLEL, lambda need_transpose=True: None
)
SequenceParallelDisable = refused_class(
    "SequenceParallelDisable", AUTO_PARALLEL, lambda need_transpose=True: None
)
SequenceParallelEnable = refused_class("SequenceParallelEnable", AUTO_PARALLEL)
SequenceParallelEnd = refused_class("SequenceParallelEnd", AUTO_PARALLEL, lambda need_transpose=True: None)
SplitPoint = refused_class("SplitPoint", AUTO_PARALLEL)
parallelize = refused_function(
    "parallelize", AUTO_PARALLEL, lambda model, optimizer=None, mesh=None, config=None: None
)
parallelize_model = refused_function("parallelize_model", AUTO_PARALLEL)
parallelize_optimizer = refused_function("parallelize_optimizer", AUTO_PARALLEL)
has_parallelized_model = False
