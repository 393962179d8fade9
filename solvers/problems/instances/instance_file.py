"""A file that describes an instance, held in memory so that it can travel with a batch."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

MAX_MEGABYTES = 64
"""The largest file that is read, packed or unpacked. The largest DIMACS graph, C4000.5, takes about 46."""

_MAX_BYTES = MAX_MEGABYTES * 10**6
_GZIP_SIGNATURE = b"\x1f\x8b"
_COMMENT = re.compile(r"\n[ \t]*(?:c|comment)\b.*", re.IGNORECASE)
_QUOTED_CHARACTERS = 40


@dataclass(frozen=True)
class InstanceFile:
    name: str
    """The file's name without its folder, for messages and labels."""
    content: bytes = field(repr=False)
    """The bytes as they were saved: plain text, or gzip."""

    @classmethod
    def read(cls, path: str | Path) -> "InstanceFile":
        """The file at a path. Raises ValueError if it cannot be read, is too large or is not text."""
        path = Path(path)
        try:
            if not path.is_file():
                raise ValueError(f"there is no file {path}")
            if path.stat().st_size > _MAX_BYTES:
                raise ValueError(f"{path} is larger than {MAX_MEGABYTES} MB, the limit for an instance file")
            file = cls(path.name, path.read_bytes())
        except OSError as error:
            raise ValueError(f"{path} cannot be read: {error.strerror}") from None
        file.text()
        return file

    @cached_property
    def digest(self) -> str:
        """What the file is known by: the SHA-256 of its words, without comments.

        Its name, line ends, spacing, encoding and compression make no difference, so a sweep resumes after the file
        was moved or saved again.
        """
        words = " ".join(_COMMENT.sub("", "\n" + self.text()).split())
        return hashlib.sha256(words.encode()).hexdigest()

    def text(self) -> str:
        """The unpacked text, with every line ending in a plain newline."""
        data = self._unpacked() if self.content.startswith(_GZIP_SIGNATURE) else self.content
        if b"\0" in data:
            raise ValueError(f"{self.name} is not plain text: save it as ASCII or UTF-8, or pack that with gzip")
        # Only names and comments hold anything but ASCII, so a letter of another encoding may safely be lost.
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        """The number, from 1, and the words of each line that is not blank."""
        for number, line in enumerate(self.text().split("\n"), start=1):
            if words := line.split():
                yield number, words

    def error(self, line: int, message: str) -> ValueError:
        """The error to raise for a fault on a line."""
        return ValueError(f"{self.name}, line {line}: {message}")

    def _unpacked(self) -> bytes:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(self.content)).read(_MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"{self.name} is a damaged gzip file: {error}") from None
        if len(data) > _MAX_BYTES:
            raise ValueError(f"{self.name} unpacks to more than {MAX_MEGABYTES} MB, the limit for an instance file")
        return data


def quoted(*words: str) -> str:
    """Words of a file, quoted for a message and cut short if they are long."""
    text = " ".join(words)
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "...")
