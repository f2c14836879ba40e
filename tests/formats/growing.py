"""Functions with lists whose items differ in shape. Each takes a tensor of shape [batch, length, 4].

A loop over `range(many(x))` runs once for each image but the first, and so may not run at all.
"""

import yuloh as paddle


def many(x):
    return x.shape[0] - 1


def picked(image):
    """Return some of the rows. Their number depends on the data."""
    return paddle.gather(image, paddle.nonzero(image[:, 0] >= image[:, 0].mean()).flatten())


def rows_of_each_image(x):
    found = []
    for at in range(x.shape[0]):
        found.append(picked(x[at]))
    total = x[0, 0]
    for at, rows in enumerate(found):
        total = total + (rows * rows).sum(0) * at
    either = paddle.concat(found) if len(found) > 1 else found[0]
    return either, found[-1], found[len(found) // 2], total, paddle.concat([x[0], *found[-2:]])


def perhaps_no_item(x):
    found, columns, even = [], [], []
    for at in range(many(x)):
        found.append(x[at, :at])
        columns.append(x[at, : at + 1].T)
        even.append(x[at])
    return (
        paddle.concat([*found, x[0]]),
        paddle.concat([x[0], *even]),
        paddle.concat([x[0].T, *columns], -1),
        len(found) + x[0, 0],
    )


def sizes_that_turn_out_equal(x):
    found = [x[0, :, :2]]
    for at in range(many(x)):
        found.append(x[at, :, at : at + 2] * at)
    joined = [paddle.concat(found, axis) for axis in (0, 1)]
    return *joined, paddle.stack(found, 1), sum(found)


def every_axis_differs(x):
    found = [x[: at + 1, at:, : 4 - at] for at in range(x.shape[0])]
    backward = [part.flatten() for part in found[::-1]]
    return paddle.concat(backward), found[0], found[-1]


def appended_in_branches(x):
    found = []
    if x.shape[0] > 1:
        found.append(picked(x[0]))
    for image in x:
        if image[0, 0] > 1.5:
            found.append(image[:1])
        else:
            found += [image, image[:2]]
    return paddle.concat(found)


def a_state_that_grows(x):
    state, states = x[0, :1, :1], []
    for at in range(x.shape[0]):
        states.append(state)
        state = paddle.concat([state, x[at, :1, :1]], 1)
    return paddle.concat(states, 1), sum([states[0], states[-1]])


def split_again(x):
    found = [picked(image) for image in x]
    counts = [rows.shape[0] for rows in found]
    parts = paddle.concat(found).split(counts)
    across = paddle.split(paddle.concat([*found, x[0]]).T, [*counts, -1], axis=-1)
    return paddle.concat([rows * at for at, rows in enumerate(parts)]), across[0], across[-1]


GROWING = [
    rows_of_each_image,
    perhaps_no_item,
    sizes_that_turn_out_equal,
    every_axis_differs,
    appended_in_branches,
    a_state_that_grows,
    split_again,
]
