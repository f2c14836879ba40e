import numpy as np

from tests.api.catalog import outcome, parameters_of


def case_signatures(paddle, make):
    metric = paddle.metric
    classes = metric.Metric, metric.Accuracy, metric.Precision, metric.Recall, metric.Auc
    methods = [method for one in classes for method in (one.__init__, one.update, one.compute)]
    return [*map(parameters_of, [metric.accuracy, *methods])], outcome(metric.Metric)


def case_accuracy_over_batches(paddle, make):
    results = []
    for metric in (paddle.metric.Accuracy(), paddle.metric.Accuracy((1, 3), "score")):
        labels = (
            make.integers([6], 0, 4),
            make.integers([6, 1], 0, 4),
            make([6, 4]),
            make.integers([2, 3, 1], 0, 4),
        )
        for label in labels:
            scores = make([2, 3, 4] if label.ndim == 3 else [6, 4])
            correct = metric.compute(paddle.to_tensor(scores), paddle.to_tensor(label))
            results += [correct, metric.update(correct), metric.accumulate(), metric.name()]
        metric.reset()
        results += [metric.accumulate(), metric.update(correct.numpy())]
    return results


def case_accuracy_of_one_batch(paddle, make):
    scores, label = paddle.to_tensor(make([8, 4])), paddle.to_tensor(make.integers([8, 1], 0, 4))
    accuracy = paddle.metric.accuracy
    return (
        accuracy(scores, label),
        accuracy(scores, label.astype("int32"), 2),
        outcome(accuracy, scores, label[:, 0]),
    )


def case_precision_and_recall(paddle, make):
    results = []
    for metric in (paddle.metric.Precision(), paddle.metric.Recall()):
        results += [metric.accumulate(), metric.name(), outcome(metric.update, [1], [1])]
        metric.update(np.append(make([9], 0, 1), 0.5), np.append(make.integers([9], 0, 2), 1))
        metric.update(paddle.to_tensor(make([9, 1], 0, 1)), paddle.to_tensor(make.integers([9, 1], 0, 2)))
        results += [metric.accumulate(), metric.tp]
        metric.reset()
        results.append(metric.accumulate())
    return results


def case_auc(paddle, make):
    results = []
    for metric in (paddle.metric.Auc(), paddle.metric.Auc(num_thresholds=5, name="coarse")):
        results += [metric.accumulate(), metric.name()]
        for convert in (np.asarray, paddle.to_tensor):
            chance = make([12, 1], 0, 1)
            metric.update(convert(np.hstack([1 - chance, chance])), convert(make.integers([12, 1], 0, 2)))
            results.append(metric.accumulate())
    return results
