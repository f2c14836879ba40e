"""Files and folders, behind the interface that Paddle also has for remote file systems."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from ..._refusals import refused_class

__all__ = ["FSFileExistsError", "FSFileNotExistsError", "HDFSClient", "LocalFS"]

HDFSClient = refused_class(
    "HDFSClient",
    "HDFS is not supported. Mount it, and use LocalFS",
    lambda hadoop_home, configs, time_out=300000, sleep_inter=1000: None,
)


class FSFileExistsError(FileExistsError):
    """Something is already at that path."""


class FSFileNotExistsError(FileNotFoundError):
    """Nothing is at that path."""


class LocalFS:
    """This machine's files."""

    def is_file(self, fs_path: str) -> bool:
        """Return whether there is a file at the path."""
        return os.path.isfile(fs_path)

    def is_dir(self, fs_path: str) -> bool:
        """Return whether there is a folder at the path."""
        return os.path.isdir(fs_path)

    def is_exist(self, fs_path: str) -> bool:
        """Return whether there is anything at the path."""
        return os.path.exists(fs_path)

    def need_upload_download(self) -> bool:
        """Return False: the files are used where they are."""
        return False

    def ls_dir(self, fs_path: str) -> tuple[list[str], list[str]]:
        """Return the names of the folders and of the files in a folder, which may be absent."""
        entries = sorted(Path(fs_path).iterdir()) if self.is_exist(fs_path) else []
        folders = [path.name for path in entries if path.is_dir()]
        return folders, [path.name for path in entries if not path.is_dir()]

    def list_dirs(self, fs_path: str) -> list[str]:
        """Return the names of the folders in a folder, which may be absent."""
        return self.ls_dir(fs_path)[0]

    def mkdirs(self, fs_path: str) -> None:
        """Make a folder and its parents, unless they are there."""
        if self.is_file(fs_path):
            raise AssertionError(f"mkdirs: there is a file at {fs_path}.")
        os.makedirs(fs_path, exist_ok=True)

    def touch(self, fs_path: str, exist_ok: bool = True) -> None:
        """Make an empty file, unless something is there."""
        if not self.is_exist(fs_path):
            Path(fs_path).touch()
        elif not exist_ok:
            raise FSFileExistsError(f"touch: {fs_path} already exists.")

    def delete(self, fs_path: str) -> None:
        """Remove a file, or a folder with all that is in it, if it is there."""
        if self.is_dir(fs_path) and not os.path.islink(fs_path):
            shutil.rmtree(fs_path)
        else:
            Path(fs_path).unlink(missing_ok=True)

    def rename(self, fs_src_path: str, fs_dst_path: str) -> None:
        """Give a file or a folder another path, in place of any file there."""
        os.replace(fs_src_path, fs_dst_path)

    def mv(self, src_path: str, dst_path: str, overwrite: bool = False, test_exists: bool = False) -> None:
        """As `rename`, but what is at `dst_path` goes only with `overwrite`. Both paths are always tested."""
        if not self.is_exist(src_path):
            raise FSFileNotExistsError(f"mv: there is nothing at {src_path}.")
        if self.is_exist(dst_path):
            if not overwrite:
                raise FSFileExistsError(f"mv: {dst_path} already exists. Pass overwrite=True to replace it.")
            if Path(src_path).resolve().is_relative_to(Path(dst_path).resolve()):
                raise ValueError(f"mv: replacing {dst_path} would remove {src_path} too.")
            if self.is_dir(src_path) or self.is_dir(dst_path):
                self.delete(dst_path)
        self.rename(src_path, dst_path)
