"""GIF's row in the table of formats."""

from vqimage.formats.base import Format
from vqimage.formats.gif import coding
from vqimage.formats.gif.write import write_gif

GIF = Format(
    name="gif",
    title="GIF",
    suffixes=(".gif",),
    longest_side=0xFFFF,
    holds_soft_alpha=False,
    holds_profile=False,  # Viewers ignore it.
    has_local_palettes=True,
    searches_matches=False,
    hold=coding.hold,
    remap=coding.remap,
    code=coding.code,
    write=write_gif,
)
