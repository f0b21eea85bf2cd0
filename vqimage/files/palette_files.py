"""Palettes as other programs store them. A file's suffix names its format."""

import json
import os
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import packed
from vqimage.core.distinct_kernel import find_distinct
from vqimage.core.errors import FileError
from vqimage.files.atomic import write_atomically
from vqimage.files.sources import read_in_srgb
from vqimage.formats.base import CodingEffort
from vqimage.formats.picture import Picture
from vqimage.formats.png.read import stored_palette
from vqimage.formats.png.write import write_png
from vqimage.palette.histogram import index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, MOST_MASTER_COLORS, Color, Palette, color_of

JSON_FORMAT, JSON_VERSION = "vqimage-palette", 1
LARGEST_TEXT = 1 << 20
# Shares may be counts, but their sum must be finite.
LARGEST_SHARE = 1e300
ACT_TABLE, ACT_NONE = 3 * MOST_COLORS, 0xFFFF
SWATCH_SIDE, SWATCHES_A_ROW = 16, 16

Line = tuple[int, str]
Handler = TypeVar("Handler")


def load_palette(path: str | os.PathLike[str]) -> Palette:
    """Read a .gpl, .hex, .pal, .act, .txt, .json or .png palette."""
    path = Path(path)
    try:
        reader = _for_suffix(READERS, path)
        if reader is not _read_png and path.stat().st_size > LARGEST_TEXT:
            raise FileError(f"the file is larger than any palette ({LARGEST_TEXT:,} bytes)")
        return reader(path.read_bytes())
    except ValueError as error:
        raise FileError(f"{path}: {error}") from error


def save_palette(palette: Palette, path: str | os.PathLike[str], *, overwrite: bool = True) -> None:
    """Write a .gpl, .hex, .pal, .act, .txt, .json, .png or .css file."""
    content = _for_suffix(WRITERS, Path(path))(palette)
    write_atomically(path, content.encode() if isinstance(content, str) else content, overwrite=overwrite)


def describe(palette: Palette) -> list[dict[str, object]]:
    """One plain object for each entry."""
    rows = zip(palette.hex, palette.colors.tolist(), palette.shares.tolist(), strict=True)
    entries: list[dict[str, object]] = [{"hex": code, "rgba": rgba, "share": share} for code, rgba, share in rows]
    for entry, label in zip(entries, [] if palette.labels is None else palette.labels.tolist(), strict=False):
        entry["label"] = label
    return entries


def _for_suffix(handlers: dict[str, Handler], path: Path) -> Handler:
    if path.suffix.lower() not in handlers:
        raise FileError(f"a palette file's name must end in one of {', '.join(handlers)}")
    return handlers[path.suffix.lower()]


def _lines(data: bytes) -> list[Line]:
    """Numbered, stripped and without blank ones. Names may be in any encoding, since they are not used."""
    lines = enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def _after_title(lines: list[Line], title: str) -> list[Line]:
    if not lines or lines[0][1].lower() != title.lower():
        raise FileError(f"line {lines[0][0] if lines else 1}: expected {title!r}, in UTF-8")
    return lines[1:]


def _parse(lines: list[Line], parse: Callable[[str], Color]) -> Palette:
    colors = []
    for number, line in lines:
        try:
            colors.append(parse(line))
        except ValueError as error:
            raise FileError(f"line {number}: {error}") from None
        if len(colors) > MOST_MASTER_COLORS:
            raise FileError(f"line {number}: a palette has at most {MOST_MASTER_COLORS:,} colours")
    if not colors:
        raise FileError("the file has no colours")
    return Palette(colors)


def _numbers(line: str, counts: tuple[int, ...]) -> Color:
    words = line.split()[: max(counts)]
    if len(words) not in counts or not all(re.fullmatch("[0-9]{1,3}", word) and int(word) < 256 for word in words):
        raise ValueError(f"expected {counts[0]} numbers from 0 to 255, not {line[:40]!r}")
    return color_of([int(word) for word in words])


def _codes(data: bytes) -> list[Line]:
    """After a semicolon, two slashes, or a hash and a space, comes a comment."""
    lines = [(number, re.split(r";|//|#(?:\s|$)", line)[0]) for number, line in _lines(data)]
    return [(number, code) for number, line in lines for code in line.replace(",", " ").split()]


def _read_hex(data: bytes) -> Palette:
    return _parse(_codes(data), color_of)


def _read_txt(data: bytes) -> Palette:
    """Paint.NET puts alpha first. A code with a hash is the web's, which puts it last."""
    return _parse(_codes(data), lambda code: color_of(re.sub(r"(?i)^([0-9a-f]{2})([0-9a-f]{6})$", r"\2\1", code)))


def _read_gpl(data: bytes) -> Palette:
    lines = _after_title(_lines(data), "GIMP Palette")
    channels = 4 if any(re.fullmatch(r"Channels:\s*RGBA", line) for _, line in lines) else 3  # Aseprite's extension.
    lines = [line for line in lines if not re.match("#|(Name|Columns|Channels):", line[1], re.IGNORECASE)]
    return _parse(lines, lambda line: _numbers(line, (channels,)))


def _read_pal(data: bytes) -> Palette:
    lines = _after_title(_after_title(_lines(data), "JASC-PAL"), "0100")
    palette = _parse(lines[1:], lambda line: _numbers(line, (3, 4)))
    if lines[0][1].lstrip("0") != str(len(palette)):
        raise FileError(f"line {lines[0][0]}: the count is {lines[0][1][:40]!r}, but {len(palette)} colours follow")
    return palette


def _read_act(data: bytes) -> Palette:
    if len(data) not in (ACT_TABLE, ACT_TABLE + 4):
        raise FileError(f"an Adobe colour table has {ACT_TABLE} or {ACT_TABLE + 4} bytes, not {len(data)}")
    count, transparent = struct.unpack(">HH", data[ACT_TABLE:] or b"\1\0\xff\xff")
    colors = np.frombuffer(data, np.uint8, ACT_TABLE).reshape(-1, 3)[: count or None]
    return Palette(np.column_stack([colors, 255 * (np.arange(len(colors)) != transparent)]))


def _read_json(data: bytes) -> Palette:
    try:
        content = json.loads(data)
    except json.JSONDecodeError as error:
        raise FileError(f"line {error.lineno}: {error.msg}") from None
    except RecursionError:
        raise FileError("the file is nested too deeply to be a palette") from None
    match content:
        case {"format": format, "version": int(version), "colors": list(entries)} if format == JSON_FORMAT:
            if version > JSON_VERSION:
                raise FileError(f"the file has version {version}, and needs a newer vqimage")
        case {"colors": list(entries)} if "format" not in content:  # Lospec's.
            pass
        case list(entries):  # What `vqimage palette --json` prints, or just hex codes.
            pass
        case _:
            raise FileError('expected a list of colours, or an object that has one as "colors"')
    entries = [entry if isinstance(entry, dict) else {"hex": entry} for entry in entries]
    shares, labels = ([entry[key] for entry in entries if key in entry] for key in ("share", "label"))
    if not all(isinstance(share, int | float) and 0 <= share <= LARGEST_SHARE for share in shares):
        raise FileError(f"a share must be a number from 0 to {LARGEST_SHARE:g}")
    if any(isinstance(label, list | dict) for label in labels):
        raise FileError("a label must be a number or text")
    return Palette(
        [color_of(entry.get("hex")) for entry in entries], shares or None, np.array(labels) if labels else None
    )


def _read_png(data: bytes) -> Palette:
    if (stored := stored_palette(data)) is not None:
        return Palette(stored)
    pixels = read_in_srgb(data).pixels
    if image := index_exactly(pixels, MOST_COLORS):
        return image.palette
    if found := find_distinct(packed(pixels).ravel(), np.empty(0, np.uint8), MOST_MASTER_COLORS):
        return Palette(pixels.reshape(-1, 4)[found.firsts], found.counts)
    raise FileError(
        f"the image has more than {MOST_MASTER_COLORS:,} colours: make a palette from it with `vqimage palette`"
    )


def _rows(palette: Palette) -> list[str]:
    channels = 3 if palette.colors[:, 3].min() == 255 else 4
    return [" ".join(map(str, color[:channels])) for color in palette.colors.tolist()]


def _write_gpl(palette: Palette) -> str:
    head = ["GIMP Palette", "Name: vqimage", *["Channels: RGBA"] * int(palette.colors[:, 3].min() < 255), "#"]
    return "\n".join([*head, *(f"{row}\t{code}" for row, code in zip(_rows(palette), palette.hex, strict=True)), ""])


def _write_txt(palette: Palette) -> str:
    return "".join(
        ["; paint.net Palette File\n", *(f"{bytes([a, *rgb]).hex().upper()}\n" for *rgb, a in palette.colors.tolist())]
    )


def _require_indexable(palette: Palette, holder: str) -> None:
    if len(palette) > MOST_COLORS:
        raise FileError(f"{holder} holds {MOST_COLORS} colours, not {len(palette):,}: use .json, .gpl or .hex")


def _write_act(palette: Palette) -> bytes:
    _require_indexable(palette, "an Adobe colour table")
    see_through = np.flatnonzero(palette.colors[:, 3] < 255)
    if len(see_through) > 1 or palette.colors[see_through, 3].any():
        raise FileError("an Adobe colour table holds no alpha but one transparent entry: use .json, .png or .hex")
    table = palette.colors[:, :3].tobytes().ljust(ACT_TABLE, b"\0")
    return table + struct.pack(">HH", len(palette), see_through.min(initial=ACT_NONE))


def _write_json(palette: Palette) -> str:
    entries = ",\n".join(
        f"  {json.dumps({key: entry[key] for key in entry if key != 'rgba'})}" for entry in describe(palette)
    )
    return f'{{"format": "{JSON_FORMAT}", "version": {JSON_VERSION}, "colors": [\n{entries}\n]}}\n'


def _write_png(palette: Palette) -> bytes:
    _require_indexable(palette, "an indexed PNG")
    columns = min(len(palette), SWATCHES_A_ROW)
    entries = np.arange(-(-len(palette) // columns) * columns).clip(0, len(palette) - 1).astype(np.uint8)
    image = IndexedImage(entries.reshape(-1, columns).repeat(SWATCH_SIDE, 0).repeat(SWATCH_SIDE, 1), palette)
    return write_png([Subframe(image)], Picture.still(image.to_array()), CodingEffort())


def _write_css(palette: Palette) -> str:
    return "".join([":root {\n", *(f"  --color-{n}: {code};\n" for n, code in enumerate(palette.hex, 1)), "}\n"])


READERS: dict[str, Callable[[bytes], Palette]] = {
    ".gpl": _read_gpl,
    ".hex": _read_hex,
    ".pal": _read_pal,
    ".act": _read_act,
    ".txt": _read_txt,
    ".json": _read_json,
    ".png": _read_png,
}
WRITERS: dict[str, Callable[[Palette], str | bytes]] = {
    ".gpl": _write_gpl,
    ".hex": lambda palette: "".join(f"{code[1:]}\n" for code in palette.hex),
    ".pal": lambda palette: "\r\n".join(["JASC-PAL", "0100", str(len(palette)), *_rows(palette), ""]),
    ".act": _write_act,
    ".txt": _write_txt,
    ".json": _write_json,
    ".png": _write_png,
    ".css": _write_css,
}
