"""Compares a toolkit's models on yuloh with the same on Paddle, and prints a line for each."""

import pickle

import numpy as np

from tests.ecosystem.environments import RESULTS, Worker

TOLERANCE = 1e-3
# Three steps move the weights so little that they would match with wrong gradients. So the movement itself is
# compared too, more loosely, since rounding flips some ReLUs and with them whole gradients.
UPDATE_TOLERANCE = 3e-2
SWEEP_SHARE = 0.95


class Fault(Exception):
    pass


def require(result, where):
    if isinstance(result, str):
        raise Fault(f"{where}: {result}")
    return result


def distance(got, expected):
    """Return the largest difference between two lists of arrays, each against its own scale."""
    types = [[(array.dtype.name, array.shape) for array in arrays] for arrays in (got, expected)]
    if types[0] != types[1]:
        raise Fault(f"gives {types[0]}, and Paddle {types[1]}")
    worst = 0.0
    for ours, theirs in zip(got, expected, strict=True):
        ours, theirs, finite = ours.astype(float), theirs.astype(float), np.isfinite(theirs)
        if not np.array_equal(ours[~finite], theirs[~finite], equal_nan=True) or np.isnan(ours[finite]).any():
            return np.inf
        scale = np.abs(theirs[finite]).max(initial=1e-30)
        worst = max(worst, np.abs(ours[finite] - theirs[finite]).max(initial=0) / scale)
    return worst


def is_informative(arrays):
    """Outputs that overflowed or vanished would match whatever had been computed."""
    return all(np.isfinite(array).any() for array in arrays if array.size) and any(map(np.any, arrays))


class Comparison:
    def __init__(self, toolkit, wanted, reuse):
        self.toolkit, self.wanted, self.reuse, self.timed = toolkit, wanted, reuse, not reuse
        self.paddle, self.yuloh = Worker("paddle", toolkit), Worker("yuloh", toolkit)

    def close(self):
        self.paddle.close()
        self.yuloh.close()

    def architectures(self):
        passed = True
        for name in self._names("architectures"):
            try:
                errors, ratios = self._architecture(name)
                limits = dict.fromkeys(errors, TOLERANCE) | {"update": UPDATE_TOLERANCE}
                good = (
                    all(errors[key] <= limits[key] for key in errors) and min(ratios.values(), default=1) >= 1
                )
                figures = [f"{key} {error:.0e}" for key, error in errors.items()]
                line = ", ".join(figures + [f"{key} {ratio:.2f}x" for key, ratio in ratios.items()])
            except Fault as fault:
                good, line = False, fault
            print(f"{'ok  ' if good else 'FAIL'} {self.toolkit} {name}: {line}", flush=True)
            passed &= good
        return passed

    def sweep(self):
        verdicts = []
        for name in self._names("sweep"):
            expected = self._on_paddle("sweep", name, "forward")
            if isinstance(expected, str):
                print(f"skip {self.toolkit} {name}: on Paddle, {expected}", flush=True)
                continue
            try:
                got = self.yuloh.ask("sweep", name, "forward", description=expected["description"])
                if (error := distance(require(got, "on yuloh")["outputs"], expected["outputs"])) > TOLERANCE:
                    raise Fault(f"differs by {error:.0e} of its scale")
                if not is_informative(expected["outputs"]):
                    raise Fault("its outputs are all zero or not finite, on Paddle too")
                verdicts.append(True)
            except Fault as fault:
                print(f"miss {self.toolkit} {name}: {fault}", flush=True)
                verdicts.append(False)
        good = sum(verdicts) >= SWEEP_SHARE * len(verdicts)
        print(f"{'ok  ' if good else 'FAIL'} {self.toolkit} sweep: {sum(verdicts)} of {len(verdicts)} match")
        return good

    def _names(self, part):
        names = (self.yuloh if self.reuse else self.paddle).names(part)
        return [name for name in names if self.wanted.search(name)]

    def _on_paddle(self, part, name, stage, **arguments):
        path = RESULTS / self.toolkit / part / f"{name}.pickle"
        if not (self.reuse and path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(self.paddle.ask(part, name, stage, **arguments)))
        return pickle.loads(path.read_bytes())

    def _architecture(self, name):
        """Return the distances from Paddle, and how many times faster yuloh is."""

        def ask(worker, stage, **arguments):
            return require(
                worker.ask("architectures", name, stage, **arguments), f"{stage} on {worker.framework}"
            )

        expected = require(
            self._on_paddle("architectures", name, "train", timed=self.timed), "train on paddle"
        )
        if not all(is_informative(expected[key]) for key in ("outputs", "deployed", "losses")):
            raise Fault("its results are all zero or not finite, on Paddle too")
        got = ask(self.yuloh, "train", description=expected["description"], timed=self.timed)
        errors = {key: distance(got[key], expected[key]) for key in ("outputs", "losses", "weights")}
        errors["update"] = np.linalg.norm(got["update"] - expected["update"]) / np.linalg.norm(
            expected["update"]
        )

        file = {"prefix": str(RESULTS / self.toolkit / "exported" / name)}
        ask(self.yuloh, "export", description=expected["description"], **file)
        ours = ask(self.yuloh, "predict", timed=self.timed, **file)
        theirs = ask(self.paddle, "predict", plain=True, timed=self.timed, **file)
        errors["our predictor"] = distance(ours["deployed"], expected["deployed"])
        errors["Paddle's predictor"] = distance(theirs["deployed"], expected["deployed"])
        if not self.timed:
            return errors, {}

        # Paddle's default settings are usually faster, but count only where they give the right answer.
        best = theirs["time"]
        try:
            default = ask(self.paddle, "predict", timed=True, **file)
            if distance(default["deployed"], expected["deployed"]) <= TOLERANCE:
                best = min(best, default["time"])
        except Fault:
            pass
        ratios = {key: expected[f"{key} time"] / got[f"{key} time"] for key in ("forward", "step")}
        return errors, ratios | {"predictor": best / ours["time"]}
