"""How GPU kernels hold float16 and bfloat16: as their bits. Arithmetic widens them, and rounds its result."""

from __future__ import annotations

from ...base.dtypes import BFLOAT16, FLOAT16, FLOAT64, HALVES, DType

C_TYPES = {FLOAT16.name: "Float16", BFLOAT16.name: "Bfloat16"}

# All of these round to the nearest, with ties to even.
PRELUDE = r"""
typedef unsigned short Float16, Bfloat16;

#if defined(__CUDA_ARCH__) && !defined(__HIP__)
INLINE float from_float16(Float16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
INLINE Float16 to_float16(float value) {
  Float16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
INLINE float from_float16(Float16 bits) { return (float)bit_cast<_Float16>(bits); }
INLINE Float16 to_float16(float value) { return bit_cast<Float16>((_Float16)value); }
#endif

// An inexact float is made odd, so that rounding it again gives what one rounding would.
INLINE Float16 to_float16(double value) {
  float near = (float)value;
  unsigned bits = bit_cast<unsigned>(near);
  if (near != value && !(bits & 1)) bits += fabs((double)near) > fabs(value) ? -1 : 1;
  return to_float16(bit_cast<float>(bits));
}

INLINE float from_bfloat16(Bfloat16 bits) { return bit_cast<float>((unsigned)bits << 16); }
INLINE Bfloat16 to_bfloat16(float value) {
  unsigned bits = bit_cast<unsigned>(value);
  return (Bfloat16)(value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
"""


def widened(text: str, dtype: DType) -> str:
    """Return a C expression of `dtype` as one that arithmetic can take."""
    return f"from_{dtype.name}({text})" if dtype in HALVES else text


def narrowed(text: str, dtype: DType, source: DType) -> str:
    """Return a C expression, which is of `source` widened, as one of the half `dtype`."""
    # The reference kernels take every other conversion through float32.
    through = "double" if (source, dtype) == (FLOAT64, FLOAT16) else "float"
    return f"to_{dtype.name}(({through})({text}))"
