"""Where yuloh keeps files of its own."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def cache_dir() -> Path | None:
    """Return the folder that holds compiled kernels and optimised graphs. It may not exist yet.

    There is none if it would lie in a home folder that the user does not have.
    """
    if folder := os.environ.get("YULOH_CACHE_DIR"):
        folder = os.path.expanduser(folder)
    elif sys.platform == "linux" and "XDG_CACHE_HOME" not in os.environ and "ANDROID_DATA" not in os.environ:
        folder = os.path.expanduser("~/.cache/yuloh")  # the usual answer, 10 ms sooner
    else:
        import platformdirs

        try:
            folder = platformdirs.user_cache_dir("yuloh", appauthor=False)
        except RuntimeError:  # as its later releases report that there is no home
            return None
    home = os.path.expanduser("~")
    is_homeless = folder.startswith(os.path.join(home, ".cache")) and not os.path.isdir(home)
    return None if is_homeless or folder.startswith("~") else Path(folder)
