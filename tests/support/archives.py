"""Small tar archives."""

import io
import tarfile


def tarred(files, mode="w"):
    """Return the archive's bytes. A file whose contents are None is a link to the folder above."""
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if data is None:
                member.type, member.linkname = tarfile.SYMTYPE, ".."
            member.size = len(data or b"")
            archive.addfile(member, io.BytesIO(data or b""))
    return stream.getvalue()


def write_archive(path, files, mode="w:gz"):
    path.write_bytes(tarred(files, mode))
    return str(path)
