"""The markers that cluster tools look for in a training log."""

LOSS_NAN_ERROR = "PaddleRecall error(102): LossNan"
LOSS_INF_ERROR = "PaddleRecall error(104): LossInf"
