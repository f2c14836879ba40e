"""Record what real Paddle's static programs give. Run it in the oracle's environment:

PYTHONPATH=src python -m tests.static.record
"""

import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.static import programs
from tests.support.records import digest, write_records

RECORDS = Path(__file__).parent / "records.xz"


def programs_digest():
    return digest("".join(filter(str.isalnum, Path(programs.__file__).read_text())))


def record(builders, uses_pir):
    os.environ["FLAGS_enable_pir_api"] = str(int(uses_pir))  # noqa: SIM112
    import paddle

    return {name: programs.run(paddle, build) for name, build in builders.items()}


def main():
    records = {"digest": programs_digest()}
    for job in ((programs.PROGRAMS, True), (programs.OLD_PROGRAMS, False)):
        with ProcessPoolExecutor(1) as pool:  # Paddle reads the flag when it is imported
            records |= pool.submit(record, *job).result()
    write_records(RECORDS, records)


if __name__ == "__main__":
    main()
