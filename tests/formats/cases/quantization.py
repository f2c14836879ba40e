from tests.formats.programs import Case, one, op, sequence, weight


def cases(make):
    x, scale = make([2, 3, 4]), weight(make.values([1.5]))
    state = {"InAccum": weight(make.values([2])), "InState": weight(make.values([1.5]))}
    for form in ("quantize", "quantize_dequantize"):
        yield one(f"fake_{form}_abs_max", "defaults", {"X": x}, "Out OutScale")
        yield one(
            f"fake_{form}_abs_max",
            "lod",
            {"X": sequence(x, [[0, 1, 2]])},
            "Out OutScale",
            bit_length=4,
            round_type=0,
        )
        yield one(f"fake_channel_wise_{form}_abs_max", "defaults", {"X": weight(x)}, "Out OutScale")
        yield one(
            f"fake_channel_wise_{form}_abs_max",
            "axis_1",
            {"X": x},
            "Out OutScale",
            quant_axis=1,
            bit_length=5,
        )
        moving, inputs = f"fake_{form}_moving_average_abs_max", {"X": x, "InScale": scale}
        yield one(moving, "inference", inputs, "Out ~OutScale", is_test=True)
        yield one(moving, "training", inputs | state, "Out OutScale OutState OutAccum", moving_rate=0.5)
    yield one(
        "fake_quantize_range_abs_max", "inference", {"X": x, "InScale": scale}, "Out ~OutScale", is_test=True
    )
    yield one("moving_average_abs_max_scale", "inference", {"X": x}, "Out ~OutScale", is_test=True)
    yield one("moving_average_abs_max_scale", "training", {"X": x} | state, "Out OutScale OutState OutAccum")

    levels, scales = make.integers([2, 3, 4], -127, 128, "float32"), weight(make([3], low=0.5))
    yield one("fake_dequantize_max_abs", "plain", {"X": levels, "Scale": scale}, max_range=127.0)
    yield one(
        "dequantize_abs_max", "int8", {"X": weight(levels.astype("int8")), "Scale": scale}, max_range=127.0
    )
    yield one(
        "fake_channel_wise_dequantize_max_abs", "weight", {"X": levels, "Scales": [scales]}, quant_axis=1
    )
    yield one(
        "fake_channel_wise_dequantize_max_abs",
        "layer",
        {"X": levels, "Scales": [scales, scale]},
        quant_bits=[8, 6],
    )

    whole = {"Scale": scale, "ZeroPoint": weight(make.values([0], "int32"))}
    channels = {"Scale": scales, "ZeroPoint": weight(make.values([0, 0, 0], "int32"))}
    for type, data in (("quantize_linear", x), ("dequantize_linear", levels)):
        yield one(type, "whole", {"X": data} | whole, "Y", quant_axis=-1)
        yield one(type, "channels", {"X": data} | channels, "Y", quant_axis=1, round_type=1)
        yield one(type, "observer", {"X": data} | whole, "Y", quant_axis=-1, only_observer=True)
        yield one(type, "range", {"X": data} | whole, "Y", quant_axis=-1, bit_length=4, qmin=-8, qmax=7)
        # Paddle 3 reads such a file as if it had 8 bits.
        yield one(type, "bits_alone", {"X": data} | whole, "Y", quant_axis=-1, bit_length=4).on_paddle_2()
    yield one("dequantize_linear", "int8", {"X": weight(levels.astype("int8"))} | channels, "Y", quant_axis=1)
    yield one(
        "quantize_linear",
        "training",
        {"X": x} | whole | state,
        "Y OutScale OutState OutAccum",
        quant_axis=-1,
        is_test=False,
        moving_rate=0.1,
    ).on_paddle_2()
    outputs = {"Out": "Out", "OutScale": "kept"}
    for label, attrs in [("away", {}), ("few_bits", {"bit_length": 4}), ("training", {"is_test": False})]:
        by_channel = op(
            "fake_channel_wise_quantize_abs_max", {"X": x}, outputs, quant_axis=1, **{"is_test": True} | attrs
        )
        yield Case(f"stored_scales-{label}", by_channel, feeds={"kept": scales}, fetch=["Out"]).on_paddle_2()
    yield Case(
        "linear_round_trip",
        op("quantize_linear", {"X": x} | whole, {"Y": "levels"}, quant_axis=-1),
        op("dequantize_linear", {"X": "levels"} | whole, "Y", quant_axis=-1),
    )
