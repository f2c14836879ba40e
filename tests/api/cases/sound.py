import tempfile

from tests.api.catalog import outcome, tolerance
from tests.api.gradients import with_gradients
from tests.api.operands import leaves

WINDOWS = [
    *("hamming", "hann", "bartlett", "nuttall", "triang", "bohman", "blackman", "cosine", "tukey", "taylor"),
    *(("kaiser", 3), ("gaussian", 2), ("general_gaussian", 1.5, 2), ("exponential", None, 2), ("tukey", 0.8)),
    *(("general_hamming", 0.6), ("general_cosine", [0.5, 0.3, 0.2]), ("taylor", 5, 40, False)),
]


@tolerance(1e-6, "Paddle computes parts of some windows in float32")
def case_windows(paddle, make):
    get = paddle.audio.functional.get_window
    results = {
        str(window): [get(window, size, periodic) for size in (1, 8, 9) for periodic in (True, False)]
        for window in WINDOWS
    }
    return (
        results,
        get("hann", 4, dtype="float32"),
        [outcome(get, name, 4) for name in ("gaussian", "boxcar")],
    )


def case_window_functions(paddle, make):
    names = ("bartlett", "blackman", "hamming", "hann", "kaiser")
    results = [getattr(paddle, f"{name}_window")(7, periodic) for name in names for periodic in (True, False)]
    return results, paddle.hamming_window(5, True, 0.5, 0.3), paddle.hann_window(4, requires_grad=True)


def case_scales(paddle, make):
    audio, results = paddle.audio.functional, []
    hertz, mels = paddle.to_tensor([0.0, 440, 1000, 7000]), paddle.to_tensor([0.0, 7, 15, 50])
    for htk in (False, True):
        results += [audio.hz_to_mel(value, htk) for value in (hertz, 440.0, 3000)]
        results += [audio.mel_to_hz(value, htk) for value in (mels, 7.0, 40)]
        results.append(audio.mel_frequencies(6, 50, 4000, htk))
    (power,) = leaves(paddle, make, [2, 4], low=-0.5)
    levels = [
        audio.power_to_db(power),
        audio.power_to_db(power, 2.0, 0.1, None),
        audio.power_to_db(power, top_db=3),
    ]
    return results, with_gradients(paddle, levels, power), outcome(audio.create_dct, 2, 2, "unit")


def case_matrices(paddle, make):
    audio = paddle.audio.functional
    results = [audio.compute_fbank_matrix(8000, 33, 5, norm=norm) for norm in ("slaney", None, 1, 2.0)]
    results += [audio.compute_fbank_matrix(8000, 32, 4, 100, 3000, True), audio.fft_frequencies(8000, 9)]
    return results, audio.create_dct(3, 5), audio.create_dct(3, 5, None)


@tolerance(1e-4, "Paddle makes its filters in float32, and the logarithm magnifies that")
def case_features(paddle, make):
    features, (x,) = paddle.audio.features, leaves(paddle, make, [2, 90])
    mels = {"sr": 8001, "n_fft": 32, "n_mels": 5}
    layers = [
        features.Spectrogram(16, None, 12, ("gaussian", 3)),
        features.MelSpectrogram(hop_length=9, **mels),
    ]
    layers += [features.LogMelSpectrogram(top_db=20.0, center=False, **mels), features.MFCC(n_mfcc=3, **mels)]
    return with_gradients(paddle, [layer(x) for layer in layers], x), list(layers[-1].state_dict())


def case_files(paddle, make):
    audio, x = paddle.audio, paddle.to_tensor(make([2, 6], -1, 1))
    with tempfile.TemporaryDirectory() as folder:
        audio.save(path := f"{folder}/sound.wav", x, 8000)
        results = [vars(audio.info(path)), audio.load(path), audio.load(path, 2, 3, False, False)]
        audio.save(path, x, 16000, channels_first=False)
        results += [audio.load(path), outcome(audio.save, path, x[0], 8000), outcome(audio.load, __file__)]
        results.append(outcome(audio.save, path, x, 8000, bits_per_sample=8))
    return results, audio.backends.list_available_backends(), outcome(audio.backends.set_backend, "other")
