import itertools

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import WIDE, complex_leaves, joined, leaves


def case_transforms(paddle, make):
    x, z = leaves(paddle, make, [2, 3, 4], **WIDE) + complex_leaves(paddle, make, [2, 3, 4])
    calls = {
        "": [{}, {"n": 5, "dim": 1, "norm": "ortho"}, {"n": 2, "norm": "forward"}],
        "2": [{}, {"s": [2, 5], "axes": [2, 0]}],
        "n": [{"norm": "ortho"}, {"s": [4, 3]}],
    }
    inputs = {"fft": [x, z], "ifft": [x, z], "rfft": [x], "ihfft": [x], "irfft": [z], "hfft": [z]}
    report = {}
    for kind, suffix in itertools.product(inputs, calls):
        for given, named in itertools.product(inputs[kind], calls[suffix]):
            result = getattr(paddle.fft, kind + suffix)(given, **named)
            checked = with_gradients(paddle, [joined(paddle, [result])], given)
            report[f"{kind}{suffix} {named} {given.dtype}"] = [list(result.shape), checked]
    return report


def case_arguments(paddle, make):
    fft, x, out = paddle.fft, paddle.to_tensor(make([3, 4])), paddle.zeros([3, 3], "complex64")
    fft.rfft(input=x, out=out)
    faults = [outcome(fft.fft, x, 0), outcome(fft.fft, x, axis=2), outcome(fft.fft, x, norm="unit")]
    faults += [outcome(fft.fft2, x[0]), outcome(fft.fft2, x, axes=[0]), outcome(fft.fftn, x, [2], [0, 1])]
    return out, fft.fft(paddle.arange(4)), fft.irfft(x), faults


def case_frequencies(paddle, make):
    fft, x = paddle.fft, paddle.arange(12.0).reshape([3, 4])
    results = [function(n, 0.3) for function in (fft.fftfreq, fft.rfftfreq) for n in (1, 4, 5)]
    results += [function(x, axes) for function in (fft.fftshift, fft.ifftshift) for axes in (None, [1, 0])]
    return results, fft.fftfreq(2, dtype="float64", requires_grad=True), outcome(fft.fftfreq, 0)


def case_short_time(paddle, make):
    x, window = leaves(paddle, make, [2, 21], [5], low=0.5, **WIDE)
    (z,) = complex_leaves(paddle, make, [12])
    spectra = [
        x.stft(8),
        x[0].stft(8, 3, 5, window, pad_mode="constant", normalized=True),
        z.stft(4, center=False),
    ]
    spectra.append(paddle.signal.stft(x, 5, 2, window=window, onesided=False))
    faults = [
        outcome(x.stft, 64, center=False),
        outcome(z.stft, 4, onesided=True),
        outcome(x.stft, 8, window=window),
    ]
    results = with_gradients(paddle, [joined(paddle, [spectrum]) for spectrum in spectra], x, window, z)
    return results, [list(spectrum.shape) for spectrum in spectra], faults


def case_inverse_short_time(paddle, make):
    half, whole = complex_leaves(paddle, make, [2, 5, 6], [5, 4])
    (window,) = leaves(paddle, make, [5], low=0.5, **WIDE)
    results = [half.istft(8), half[0].istft(8, 3, 5, window, normalized=True, length=9)]
    results += [paddle.signal.istft(half, 8, center=False), whole[:4].istft(4, 2, onesided=False)]
    results.append(paddle.as_real(whole.istft(5, window=window, onesided=False, return_complex=True)))
    faults = [outcome(half.istft, 8, window=paddle.zeros([8], "float64")), outcome(half.istft, 6)]
    return with_gradients(paddle, results, half, whole, window), faults


def case_framing(paddle, make):
    (x,) = leaves(paddle, make, [7, 8])
    results = [paddle.signal.frame(x, 3, 2, axis) for axis in (0, -1)]
    results += [paddle.signal.overlap_add(x, hop, axis) for axis in (0, -1) for hop in (3, 7)]
    return with_gradients(paddle, results, x)
