"""Spreading a model by a plan. That is not supported."""

from ..._refusals import AUTO_PARALLEL, refused_class, refused_function

ColWiseParallel = refused_class("ColWiseParallel", AUTO_PARALLEL)
ContextParallel = refused_class("ContextParallel", AUTO_PARALLEL)
ConvParallel = refused_class("ConvParallel", AUTO_PARALLEL)
PrepareContextParallel = refused_class("PrepareContextParallel", AUTO_PARALLEL)
PrepareLayerInput = refused_class("PrepareLayerInput", AUTO_PARALLEL)
PrepareLayerOutput = refused_class("PrepareLayerOutput", AUTO_PARALLEL)
RowWiseParallel = refused_class("RowWiseParallel", AUTO_PARALLEL)
SequenceParallelBegin = refused_class("SequenceParallelBegin", AUTO_PARALLEL)
SequenceParallelDisable = refused_class("SequenceParallelDisable", AUTO_PARALLEL)
SequenceParallelEnable = refused_class("SequenceParallelEnable", AUTO_PARALLEL)
SequenceParallelEnd = refused_class("SequenceParallelEnd", AUTO_PARALLEL)
SplitPoint = refused_class("SplitPoint", AUTO_PARALLEL)
parallelize = refused_function("parallelize", AUTO_PARALLEL)
parallelize_model = refused_function("parallelize_model", AUTO_PARALLEL)
parallelize_optimizer = refused_function("parallelize_optimizer", AUTO_PARALLEL)
has_parallelized_model = False
