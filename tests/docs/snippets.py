"""Runs a guide's snippets in order, in the current folder: `python snippets.py GUIDE`.

| A block | Is |
|---|---|
| After a line `<!-- not run: REASON -->` | Left out |
| Whose first line is a comment with a file's name | Written to that file, which a later command must name |
| `python` | Run in this interpreter, with the names of the blocks before it |
| `sh` | Run in a shell, where every command must succeed |
| `text` | Looked for in what the last block printed |
"""

import contextlib
import io
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^(?:<!-- not run: (\S.*) -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|//) (\w+\.\w+)\n")


@dataclass
class Snippet:
    line: int
    language: str
    code: str
    excuse: str | None

    @property
    def file(self):
        return (match := FILE_NAME.match(self.code)) and match[1]


def read(text):
    """Return the snippets. One that would be passed over without a stated reason is an error."""
    snippets = [
        Snippet(text.count("\n", 0, match.start(3)), match[2], match[3], match[1])
        for match in FENCE.finditer(text)
    ]
    if re.search(r"```|~~~|<!--|\n\n {4}", FENCE.sub("", text)):
        raise ValueError("A code block or a mark is not in the form that is run.")
    for index, snippet in enumerate(snippets):
        if snippet.excuse:
            continue
        later = [other.code for other in snippets[index + 1 :] if other.language == "sh" and not other.excuse]
        if snippet.file and not any(snippet.file in code for code in later):
            raise ValueError(f"Line {snippet.line}: no command uses {snippet.file}.")
        if not snippet.file and snippet.language not in ("python", "sh", "text"):
            raise ValueError(f"Line {snippet.line}: a {snippet.language!r} block cannot run, so mark it.")
        if snippet.language == "sh" and re.search(
            r"\b(pip|apt-get|micromamba|curl|wget)\b|://", snippet.code
        ):
            raise ValueError(f"Line {snippet.line}: this needs the network, so mark it.")
    return snippets


def run(guide):
    names, printed = {"__name__": "__main__"}, ""
    for snippet in read(guide.read_text(encoding="utf-8")):
        place = f"{guide}:{snippet.line}"
        if snippet.excuse:
            continue
        if snippet.file:
            Path(snippet.file).write_text(snippet.code, encoding="utf-8")
        elif snippet.language == "text":
            assert snippet.code.strip() in printed, f"{place} is not in the output:\n{printed}"
        elif snippet.language == "sh":
            done = subprocess.run(["sh", "-ec", snippet.code], capture_output=True, text=True)
            printed = done.stdout + done.stderr
            assert done.returncode == 0, f"{place} failed:\n{printed}"
            print(printed, end="")
        else:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(compile("\n" * snippet.line + snippet.code, guide, "exec"), names)
            print(printed := output.getvalue(), end="")


if __name__ == "__main__":
    run(Path(sys.argv[1]))
