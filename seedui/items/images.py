"""Images that stay on disk until they are asked for."""

import hashlib
import io
import os
import re
import struct
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import IO, Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.item import Picture

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".tif", ".tiff")
# Each kind's first bytes, and what a whole file holds near its end.
_KINDS = {
    "Png": (rb"\x89PNG\r\n\x1a\n", b"IEND"),
    "Jpeg": (rb"\xff\xd8\xff", b"\xff\xd9"),
    "WebP": (rb"(?s)RIFF....WEBP", b""),
    "Gif": (rb"GIF8[79]a", b";"),
    "Tiff": (rb"II\*\0|MM\0\*", b""),
}
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, struct.error, zlib.error, zipfile.BadZipFile)
_ORIENTATION = 0x0112
_SAVING: dict[str, dict[str, Any]] = {"JPEG": {"quality": 95, "subsampling": 0}, "WEBP": {"lossless": True}}


class Spool:
    """A nameless temporary file, for bulky data that can't be read quickly from where it came."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, data: bytes) -> Opener:
        return partial(self._open, self.write(data), len(data))

    def write(self, data: bytes) -> int:
        """Says where it starts."""
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(prefix="seedui-")  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                start = self._file.seek(0, 2)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise NoRoom(error) from error
            return start

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            assert self._file
            self._file.seek(start)
            return self._file.read(size)

    def _open(self, start: int, size: int) -> IO[bytes]:
        return io.BytesIO(self.read(start, size))


class NoRoom(SeeduiError):
    def __init__(self, error: OSError) -> None:
        super().__init__(
            f"The data can't be unpacked into the temporary folder: {error.strerror}. "
            "Free some space there, or set TMPDIR to another folder."
        )


@dataclass(frozen=True, slots=True)
class DiskFile:
    """Opens a file that lies in a folder, where it can be replaced while the app runs."""

    path: str

    def __call__(self) -> IO[bytes]:
        return open(self.path, "rb")

    @staticmethod
    def stamp_from(facts: os.stat_result) -> str:
        return f"{facts.st_size} {facts.st_mtime_ns}"


class StoredImage:
    """An item's `image`. Items that show one file share one of these."""

    __slots__ = ("_digest", "_open", "_spool", "_turned", "name", "stamp")

    def __init__(self, name: str, opener: Opener, spool: Spool, digest: str = "", stamp: str = "") -> None:
        self.name = name
        self.stamp = stamp or digest
        self._open = opener
        self._spool = spool
        self._digest = digest
        self._turned: Opener | None = None

    @property
    def digest(self) -> str:
        self._digest = self._digest or digest_of(self.stored_bytes())
        return self._digest

    def newer_stamp(self) -> str:
        """That of another file which has taken its place, if one has."""
        try:
            now = DiskFile.stamp_from(os.stat(self._open.path)) if isinstance(self._open, DiskFile) else ""
        except OSError:
            return ""  # Reading it says that it is gone.
        return "" if now == self.stamp else now

    def stored_bytes(self) -> bytes:
        with self._explained(), self._open() as file:
            return file.read()

    def read(self) -> Picture:
        with self._explained():
            with (self._turned or self._open)() as file:
                data = file.read()
            kind, image = self._header(io.BytesIO(data))
            if data.rfind(_KINDS[kind][1]) < 0:
                raise EOFError("it is cut short")
            if kind == "Tiff":
                # Browsers and models don't take it. `datasets` stores palette and CMYK images so.
                kind, data = "Png", _as_png(image)
                self._turned = self._spool.add(data)
            # Pillow decodes a whole PNG to look for EXIF, though it belongs in the header.
            elif (kind != "Png" or "exif" in image.info) and _is_turned(image):
                data = _upright(image)
                self._turned = self._spool.add(data)
        return Picture(data, f"image/{kind.lower()}")

    def check_header(self) -> None:
        """Raise unless this starts as an image within the limits. Nothing is decoded."""
        with self._explained(), self._open() as file:
            self._header(file)

    def size(self) -> tuple[int, int]:
        """Width and height as shown. Nothing is decoded, unless EXIF may turn the image."""
        with self._explained(), self._open() as file:
            _, image = self._header(file)
            if "exif" not in image.info and image.format != "TIFF":
                return image.size
        return self._header(io.BytesIO(self.read().data))[1].size

    def decoded_size(self) -> tuple[int, int]:
        """Width and height as shown, after decoding all of it."""
        data = self.read().data
        with self._explained():
            _, image = self._header(io.BytesIO(data))
            image.load()
            return image.size

    def _header(self, file: IO[bytes]) -> tuple[str, Any]:
        start = file.read(12)
        file.seek(0)
        kind = next((kind for kind, (mark, _) in _KINDS.items() if re.match(mark, start)), None)
        if start == b"version http":
            raise SeeduiError(f"{self.name} is a Git LFS pointer. Run `git lfs pull` in its folder.")
        if kind is None:
            raise SeeduiError(f"{self.name} is not a PNG, JPEG, WebP, GIF or TIFF. Save it as one of those.")
        # Not Image.open, which has a pixel limit and a warning of its own.
        image = getattr(import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")(file)
        if image.width * image.height > limits.PIXELS:
            raise SeeduiError(
                f"{self.name} is {image.width:,}×{image.height:,}, "
                f"over the limit of {limits.PIXELS:,} pixels. Scale it down."
            )
        if kind == "Tiff" and (image.is_animated or image.mode in ("I", "F")):
            raise SeeduiError(f"{self.name} is a TIFF of several pages, or of raw values. Save it as PNG.")
        return kind, image

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from PIL.Image import DecompressionBombError

        try:
            yield
        except FileNotFoundError as error:
            raise SeeduiError(f"{self.name} is missing. Put the file back.") from error
        except PermissionError as error:
            raise SeeduiError(f"{self.name} can't be read: {error.strerror}. Check its rights.") from error
        except DecompressionBombError as error:
            raise SeeduiError(
                f"{self.name} is over the limit of {limits.PIXELS:,} pixels. Scale it down."
            ) from error
        except _DAMAGE as error:
            raise SeeduiError(f"{self.name} is broken ({error}). Replace it with a whole copy.") from error


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _is_turned(image: Any) -> bool:
    try:
        return image.getexif().get(_ORIENTATION) in range(2, 9)
    except (SyntaxError, struct.error):
        return False  # Browsers too show an image with unreadable EXIF as it is stored.


def _as_png(image: Any) -> bytes:
    buffer = io.BytesIO()
    if image.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"):
        image.save(buffer, "PNG")
    else:
        image.convert("RGBA" if image.has_transparency_data else "RGB").save(buffer, "PNG", icc_profile=None)
    return buffer.getvalue()


def _upright(image: Any) -> bytes:
    from PIL import ImageOps

    buffer = io.BytesIO()
    profile = image.info.get("icc_profile")
    ImageOps.exif_transpose(image).save(
        buffer, image.format, icc_profile=profile, **_SAVING.get(image.format, {})
    )
    return buffer.getvalue()
