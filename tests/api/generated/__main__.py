"""Write the files. With --check, name those that are stale and write nothing."""

import sys

from tests.api.generated import ROOT, files

stale = {path: text for path, text in files().items() if not path.exists() or path.read_text("utf-8") != text}
if stale and "--check" in sys.argv:
    sys.exit(f"Run `make api`. These are stale: {', '.join(str(path.relative_to(ROOT)) for path in stale)}")
for path, text in stale.items():
    path.write_text(text, encoding="utf-8", newline="\n")
