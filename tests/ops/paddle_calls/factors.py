from tests.ops.paddle_calls import calls


@calls("qr")
def qr(paddle, x, mode):
    q, r = paddle._C_ops.qr(x, mode)
    return q + 0 * r.sum(), r  # Paddle crashes in backward if only one of the two has a gradient
