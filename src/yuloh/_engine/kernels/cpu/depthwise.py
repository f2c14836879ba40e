"""Depthwise convolution of channels-last images."""

from __future__ import annotations

from collections import defaultdict

from ...base.dtypes import FLOAT32
from ...ir import TensorType
from .. import lang
from ..elements import Epilogue
from .epilogue import Output
from .kernel import LINE_FLOATS, Call, Floats, Kernel, Size, split_index, vector_starts

TILE_PIXELS = 8


@Kernel
def depthwise(
    call: Call,
    x: Floats,
    weights: Floats,
    zeros: Floats,
    channels: Size,
    height: Size,
    width: Size,
    image_stride: Size,
    row_stride: Size,
    pixel_stride: Size,
    out_height: Size,
    out_width: Size,
    taps_down: Size,
    stride_down: Size,
    dilation_down: Size,
    pad_top: Size,
    pad_left: Size,
    *,
    taps: int,
    stride: int,
    dilation: int,
    lanes: int,
    epilogue: Epilogue,
) -> None:
    """Each item is an output row. Weights are [taps_down, taps, channels]; `zeros` is one vector of them.

    A tile is a run of pixels for one vector of channels, so each input is loaded once for all its taps.
    """
    output = Output(call, epilogue)
    uses = defaultdict(list)  # for each input column of a tile, the (pixel, tap) pairs that read it
    for pixel in range(TILE_PIXELS):
        for tap in range(taps):
            uses[pixel * stride + tap * dilation].append((pixel, tap))

    for item in call.items():
        image, out_row = split_index(item, out_height)
        top = out_row * stride_down - pad_top
        first_tap = (lang.maximum(-top, 0) + dilation_down - 1) // dilation_down
        stop_tap = lang.minimum((height - top + dilation_down - 1) // dilation_down, taps_down)
        for position in lang.loop(0, out_width, TILE_PIXELS):
            first_pixel = lang.maximum(lang.minimum(position, out_width - TILE_PIXELS), 0)
            left = first_pixel * stride - pad_left
            corner = x + image * image_stride + top * row_stride + left * pixel_stride
            # In a row narrower than a tile, the spare results land on its last pixel and are overwritten.
            pixels = [
                item * out_width + lang.minimum(first_pixel + pixel, out_width - 1)
                for pixel in range(TILE_PIXELS)
            ]
            # A tile's reads and writes are too scattered for the processor to see the next tile coming.
            lowest_row = corner + (stop_tap - 1) * dilation_down * row_stride
            next_inputs = lowest_row + (max(uses) + 1) * pixel_stride
            for channel in vector_starts(channels, lanes):
                for ahead in range(0, TILE_PIXELS * min(stride, 8) * lanes, LINE_FLOATS):
                    upcoming = next_inputs + channel * (TILE_PIXELS * stride) + ahead
                    for above in range(min(stride, 2)):
                        lang.prefetch(upcoming - above * row_stride)
                output.prefetch(pixels[0] + TILE_PIXELS, channel * TILE_PIXELS, TILE_PIXELS * lanes)
                sums = [lang.Variable(lang.constant(0, lang.Type(FLOAT32, lanes))) for _ in pixels]

                def accumulate(*, at_edge: bool) -> None:
                    for tap_down in lang.loop(first_tap, stop_tap):
                        line = corner + tap_down * dilation_down * row_stride + channel
                        row = [
                            lang.load(weights + (tap_down * taps + tap) * channels + channel, lanes)
                            for tap in range(taps)
                        ]
                        for column in sorted(uses):
                            source = line + column * pixel_stride
                            if at_edge:
                                source = lang.where(lang.within(left + column, width), source, zeros)
                            value = lang.load(source, lanes)
                            if taps > 3:  # a wide window's rows have left the first-level cache
                                lang.prefetch(source + LINE_FLOATS)
                            for pixel, tap in uses[column]:
                                sums[pixel].value = lang.fma(value, row[tap], sums[pixel].value)

                with lang.when((left >= 0) & (left + max(uses) < width)):
                    accumulate(at_edge=False)
                with lang.otherwise():
                    accumulate(at_edge=True)
                output.write(pixels[::-1], channel, [total.value for total in reversed(sums)])


@depthwise.flops
def _depthwise_flops(
    elements: int,
    taps: int,
    height: int,
    out_height: int,
    taps_down: int,
    stride_down: int,
    dilation_down: int,
    pad_top: int,
) -> int:
    """Taps above and below the image are skipped."""
    tops = range(-pad_top, out_height * stride_down - pad_top, stride_down)
    rows = sum(0 <= top + tap * dilation_down < height for top in tops for tap in range(taps_down))
    return 2 * elements // out_height * rows * taps


@Kernel
def depthwise_filter_grad(
    call: Call,
    x: Floats,
    out_grad: Floats,
    partial: Floats,
    channels: Size,
    image_stride: Size,
    row_stride: Size,
    pixel_stride: Size,
    tap_stride_down: Size,
    tap_stride: Size,
    out_height: Size,
    out_width: Size,
    block_rows: Size,
    taps_down: Size,
    *,
    rows_at_once: int,
    taps: int,
    lanes: int,
) -> None:
    """Each item sums over a block of one image's output rows, into [item, taps_down, taps, channels].

    `x` is already padded. Its row and pixel strides are those of a step in the output.
    """
    zero = lang.constant(0, lang.Type(FLOAT32, lanes))
    places = [(down, across) for down in range(rows_at_once) for across in range(taps)]
    for item in call.items():
        image, block = split_index(item, (out_height + block_rows - 1) // block_rows)
        for channel in vector_starts(channels, lanes):
            for first_tap in vector_starts(taps_down, rows_at_once):
                sums = [lang.Variable(zero) for _ in places]
                for row in lang.loop(block * block_rows, lang.minimum((block + 1) * block_rows, out_height)):
                    grads = out_grad + (image * out_height + row) * out_width * channels + channel
                    line = x + image * image_stride + row * row_stride + first_tap * tap_stride_down + channel
                    for pixel in lang.loop(out_width):
                        grad, corner = lang.load(grads + pixel * channels, lanes), line + pixel * pixel_stride
                        for (down, across), total in zip(places, sums, strict=True):
                            value = lang.load(corner + down * tap_stride_down + across * tap_stride, lanes)
                            total.value = lang.fma(value, grad, total.value)
                for (down, across), total in zip(places, sums, strict=True):
                    tap = (item * taps_down + first_tap + down) * taps + across
                    lang.store(partial + tap * channels + channel, total.value)


@depthwise_filter_grad.flops
def _depthwise_filter_grad_flops(out_grad: TensorType, taps_down: int, taps: int) -> int:
    return 2 * out_grad.size * taps_down * taps
