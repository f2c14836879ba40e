"""The files that are written from the API itself. `make api` writes them again."""

from pathlib import Path

from tests.api.generated import page, stubs, table

ROOT = Path(__file__).parents[3]


def files():
    """Return each file's path, with the text that it should have."""
    source = ROOT / "src" / "yuloh"
    return {
        ROOT / "docs" / "api-coverage.md": page.text(),
        source / "_absent" / "table.py": table.text(),
        source / "_names.pyi": stubs.package("yuloh"),
        source / "distributed" / "_names.pyi": stubs.package("yuloh.distributed"),
        source / "tensor" / "_attached.pyi": stubs.tensor_members(),
    }
