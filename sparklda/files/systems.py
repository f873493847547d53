"""What sparklda asks of a file system, and the local disk. Spark reaches any other through Hadoop."""

import glob
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol


@dataclass(frozen=True)
class Entry:
    """`changed_ns` also moves when a program puts `modified_ns` back. Only a local disk has it."""

    path: str
    is_folder: bool
    size: int
    modified_ns: int
    changed_ns: int = 0
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Files(Protocol):
    # Whether a folder is renamed in one step. An object store copies its files one by one.
    renames_at_once: bool

    def find(self, path: str) -> Entry | None: ...
    def children(self, folder: str) -> list[Entry]: ...
    def glob(self, pattern: str) -> list[Entry]: ...
    def open(self, path: str) -> BinaryIO: ...
    def write(self, path: str, content: bytes) -> None: ...
    def put(self, local_file: str, target: str) -> None: ...
    def move(self, source: str, target: str) -> None: ...
    def delete(self, path: str) -> None: ...
    def delete_if_empty(self, folder: str) -> None: ...
    def uri(self, path: str) -> str: ...


@dataclass(frozen=True, kw_only=True)
class UsersFile:
    """An input. `label` is its path below the folder or pattern that the user named."""

    files: Files
    entry: Entry
    label: str
    compression: str | None = None

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def root(self) -> str:
        return self.path.removesuffix(self.label)

    @property
    def is_local(self) -> bool:
        return isinstance(self.files, LocalFiles)


class LocalFiles:
    renames_at_once = True

    def find(self, path: str) -> Entry | None:
        """A link that leads nowhere is found as itself."""
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if is_link := stat.S_ISLNK(status.st_mode):
            with suppress(OSError):
                status = os.stat(path)
        is_folder = stat.S_ISDIR(status.st_mode)
        return Entry(path, is_folder, status.st_size, status.st_mtime_ns, status.st_ctime_ns, is_link)

    def children(self, folder: str) -> list[Entry]:
        try:
            names = sorted(os.listdir(folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
        return [entry for name in names if (entry := self.find(f"{folder}/{name}"))]

    def glob(self, pattern: str) -> list[Entry]:
        return [entry for path in sorted(glob.glob(pattern, recursive=True)) if (entry := self.find(path))]

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def write(self, path: str, content: bytes) -> None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        Path(path).write_bytes(content)

    def put(self, local_file: str, target: str) -> None:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copyfile(local_file, target)

    def move(self, source: str, target: str) -> None:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        # A table's folder may be a link to another disk, where a rename does not reach.
        shutil.move(source, target)

    def delete(self, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            Path(path).unlink(missing_ok=True)

    def delete_if_empty(self, folder: str) -> None:
        with suppress(OSError):
            os.rmdir(folder)

    def uri(self, path: str) -> str:
        return f"file://{path}"
