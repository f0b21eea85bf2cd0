"""The learning stage: from options and a histogram to a palette that is ready for remapping."""

from vqimage.color.pixels import LEAST_OPAQUE
from vqimage.palette.histogram import Histogram
from vqimage.palette.learning import PALETTE_SPREAD, PaletteLearner
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.remapper import Remapper


def learn_palette(options: PaletteOptions, histogram: Histogram, size: int, *, dithered: bool) -> Palette:
    """`size` visible colours, largest share first."""
    if options.space == "distinct":
        from vqimage.palette.distinct import learn_distinct

        return learn_distinct(histogram, size, options.learner, options.keep, options.allowed)
    spread = PALETTE_SPREAD if dithered and options.space == "perceptual" else 0
    space = "photo" if histogram.masked and options.space == "perceptual" else options.space
    learner = PaletteLearner(options.learner, space, options.effort.points, spread, options.allowed)
    return learner.learn(histogram, size, options.keep)


def learn_remapper(options: PaletteOptions, histogram: Histogram, *, animated: bool = False) -> Remapper:
    """An animation's palette gets a transparent entry if there is room, for the pixels that stay as they are."""
    if options.palette is None:
        return Remapper(
            learn_entries(options, histogram, dithered=options.dither.kind != "none", animated=animated),
            options.mapping_space,
            histogram,
        )
    palette = options.palette
    if len(histogram.colors) and not palette.colors[:, 3].any():
        raise ValueError("palette has no visible colour")
    translucent = histogram.colors.min(initial=LEAST_OPAQUE) < LEAST_OPAQUE
    if histogram.transparent or (animated and (translucent or len(palette) < MOST_COLORS)):
        palette = palette.with_transparent(first=False)
    return Remapper(palette, options.mapping_space, histogram, given=True)


def learn_entries(options: PaletteOptions, histogram: Histogram, *, dithered: bool, animated: bool = False) -> Palette:
    """A palette in a file's order, with a transparent entry if one is needed."""
    if not len(histogram.colors) + len(options.keep):
        return Palette([(0, 0, 0, 0)])
    size, least = min(options.most_colors - histogram.transparent, MOST_COLORS - animated), max(len(options.keep), 1)
    if size < least:
        raise ValueError(f"colors must be at least {least + 1}, since transparency takes one entry")
    palette = learn_palette(options, histogram, size, dithered=dithered).in_file_order()
    return palette.with_transparent(first=True) if histogram.transparent or animated else palette
