"""PNG's row in the table of formats."""

from vqimage.formats.base import Format
from vqimage.formats.limits import LONGEST_SIDE
from vqimage.formats.png import coding
from vqimage.formats.png.read import read_png
from vqimage.formats.png.true_color import write_stored
from vqimage.formats.png.write import write_png

FORMAT = Format(
    name="png",
    title="PNG",
    longest_side=LONGEST_SIDE,
    holds_soft_alpha=True,
    holds_profile=True,
    has_local_palettes=False,
    error_space="lz77",
    searches_matches=True,
    hold=coding.hold,
    remap=coding.remap,
    code=coding.code,
    write=write_png,
    write_stored=write_stored,
    read=read_png,
)
