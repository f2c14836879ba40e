"""Discrete Fourier transforms."""

from ._frequencies import fftfreq, fftshift, ifftshift, rfftfreq
from ._transforms import transforms as _transforms

fft, fft2, fftn = _transforms("fft", True, "neither", "the discrete Fourier transform")
ifft, ifft2, ifftn = _transforms("ifft", False, "neither", "the inverse Fourier transform")
rfft, rfft2, rfftn = _transforms(
    "rfft", True, "input", "the half of a real signal's spectrum that decides the rest"
)
irfft, irfft2, irfftn = _transforms(
    "irfft", False, "output", "the real signal that has this half of a spectrum"
)
hfft, hfft2, hfftn = _transforms(
    "hfft", True, "output", "the real spectrum of a Hermitian signal that is given by its half"
)
ihfft, ihfft2, ihfftn = _transforms(
    "ihfft", False, "input", "half of the Hermitian signal that has this real spectrum"
)

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
