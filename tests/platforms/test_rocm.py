"""The GPU kernels compile for an AMD GPU, with Debian's hipcc."""

import re
import sys

from tests.platforms.tools import debian, run


def test_the_op_samples_kernels_compile_for_gfx906():
    debian("hipcc")
    done = run(sys.executable, "-m", "yuloh", "doctor", "--compile", "gfx906")
    count = re.fullmatch(r"compiled (\d+) kernels", done.stdout.splitlines()[-1])
    assert count and int(count[1]) > 500
