"""Record the names, defaults, enumerations and shape ranges of real Paddle's inference API: `make record`."""

import json

import paddle

from tests.inference.surface import RECORDS, SHAPE_RANGES, answers, collect_shape_ranges, public_names

if __name__ == "__main__":
    record = {"names": public_names(paddle), "answers": answers(paddle)}
    RECORDS.write_text(json.dumps(record, indent=0, sort_keys=True) + "\n")
    collect_shape_ranges(paddle, SHAPE_RANGES)
