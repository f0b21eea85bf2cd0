"""GIF's row in the table of formats."""

from collections.abc import Iterable

from vqimage.animation.frames import Subframe
from vqimage.formats.base import CodingEffort, Format
from vqimage.formats.gif import coding
from vqimage.formats.gif.blocks import with_metadata
from vqimage.formats.gif.read import read_gif
from vqimage.formats.gif.write import BRIEFEST, write_gif
from vqimage.formats.picture import Picture, Stored
from vqimage.formats.png.color_chunks import profile_of
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette


def _write(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    return with_metadata(write_gif(subframes, picture, effort), picture.tags.private)


def _write_stored(stored: Stored, picture: Picture, effort: CodingEffort) -> bytes | None:
    """A GIF holds indices into sRGB colours, of which one may be transparent."""
    if stored.palette is None or profile_of(stored.color):
        return None
    palette = Palette(stored.palette)
    if palette.has_soft_alpha or (stored.palette[:, 3] == 0).sum() > 1:
        return None
    return _write([coding.code(IndexedImage(stored.samples[..., 0].copy(), palette), None)], picture, effort)


FORMAT = Format(
    name="gif",
    title="GIF",
    longest_side=0xFFFF,
    holds_soft_alpha=False,
    holds_profile=False,  # Viewers ignore it.
    has_local_palettes=True,
    error_space="lzw",
    searches_matches=False,
    replaces_pixels=False,
    briefest_frame=10 * BRIEFEST,
    hold=coding.hold,
    remap=coding.remap,
    code=coding.code,
    write=_write,
    write_stored=_write_stored,
    read=read_gif,
)
