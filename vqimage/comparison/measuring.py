"""`compare`: runs each learner at each palette size under equal conditions."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.space import space_named
from vqimage.comparison.summary import Row, Run, Study, summarise
from vqimage.core.arrays import Array, Bytes, require_whole
from vqimage.core.threads import in_parallel
from vqimage.files.masks import Mask, read_mask
from vqimage.files.profiles import in_srgb
from vqimage.files.sources import Source, each_source, read_still
from vqimage.formats.picture import Picture
from vqimage.formats.png.write import write_png
from vqimage.learners.base import Learner
from vqimage.learners.methods import LABELLED_METHODS, learner_for
from vqimage.metrics.differences import differences
from vqimage.metrics.ssimulacra import ssimulacra2
from vqimage.palette.histogram import Histogram
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.labelled import learn_labelled
from vqimage.palette.palette import Palette
from vqimage.pipeline.effort import effort_preset
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.dither import Dither
from vqimage.remap.remapper import Remapper

SUPERVISED = "lvq+labels"
RANDOM_METHODS = ("scipy", "lvq", SUPERVISED, *LABELLED_METHODS)
LEARNING_EFFORT, ENCODING_EFFORT = 4, 2
# With a mask, the image is cut into this many blocks a side, and every fourth is left out of training.
BLOCKS, LEFT_OUT = 12, 4
MOST_PICTURED_IMAGES = 8


def compare(
    sources: Source | Iterable[Source],
    methods: Sequence[str | Learner] = ("kmeans", "scipy", "lvq"),
    colors: int | Sequence[int] = (16, 256),
    *,
    labels: Source | None = None,
    seeds: int = 3,
    dither: str | Dither = "none",
    space: str = "perceptual",
) -> list[Row]:
    """One dictionary for each palette size and method, with means over the images and the `seeds`.

    With `labels`, a mask of one image's classes, supervised LVQ joins in, and each row has an `accuracy`.
    docs/compare.md lists the keys.
    """
    comparison = Comparison.of(methods, colors, labelled=labels is not None, seeds=seeds, dither=dither, space=space)
    return summarise(comparison.run(each_source(sources), labels, pictures=False))


@dataclass(frozen=True)
class Contender:
    name: str
    learners: list[Learner]
    """One for each seed."""
    supervised: bool


@dataclass(frozen=True)
class Comparison:
    contenders: list[Contender]
    sizes: list[int]
    options: PaletteOptions

    @classmethod
    def of(
        cls,
        methods: Sequence[str | Learner],
        colors: int | Sequence[int],
        *,
        labelled: bool,
        seeds: int,
        dither: str | Dither,
        space: str,
    ) -> Comparison:
        require_whole(seeds, "seeds", 1)
        sizes = np.unique(colors).tolist()
        listed = [methods] if isinstance(methods, str | Learner) else list(methods)
        if not sizes or not listed:
            raise ValueError("methods and colors must not be empty")
        for size in sizes:
            require_whole(size, "colors", 1, 256)
        contenders = {}
        for method in listed + [SUPERVISED] * labelled:
            supervised = labelled and method in (SUPERVISED, *LABELLED_METHODS)
            learners = [
                learner_for("lvq" if method == SUPERVISED else method, labelled=supervised, random_state=seed)
                for seed in range(seeds if method in RANDOM_METHODS else 1)
            ]
            contenders[str(method)] = Contender(str(method), learners, supervised)
        return cls(
            list(contenders.values()), sizes, PaletteOptions.of(dither=dither, space=space, effort=LEARNING_EFFORT)
        )

    def run(self, sources: Iterable[Source], labels: Source | None, *, pictures: bool) -> list[Study]:
        """With `pictures`, the first few studies keep their images for a report."""
        for contender in self.contenders:  # So that no learner's time includes its imports.
            contender.learners[0].learn(np.eye(3), 2, labels=np.arange(3) % 2 if contender.supervised else None)
        studies: list[Study] = []
        for source in sources:
            if labels is not None and studies:
                raise ValueError("labels goes with exactly one image")
            pixels = in_srgb(read_still(source)).pixels
            name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"image {len(studies) + 1}"
            study = Study(name, list(self._runs(pixels, None if labels is None else read_mask(labels, pixels))), pixels)
            studies.append(study.excerpted() if pictures and len(studies) < MOST_PICTURED_IMAGES else study.bare())
        if not studies:
            raise ValueError("sources is empty")
        return studies

    def _runs(self, pixels: Bytes, mask: Mask | None) -> Iterator[Run]:
        unseen = _left_out(pixels.shape[:2]) if mask else None
        whole = Histogram.of(pixels, self.options.effort.samples)
        known = whole if unseen is None else Histogram.of(pixels[~unseen][None], self.options.effort.samples)
        for size in self.sizes:
            learned = []  # One at a time, with nothing else running, because it is timed.
            for contender in self.contenders:
                for learner in contender.learners:
                    start = time.perf_counter()
                    options = self.options._replace(colors=size, learner=learner)
                    if mask and unseen is not None and contender.supervised:
                        palette = _supervised(options, pixels, mask, unseen, whole.transparent)
                    else:
                        palette = learn_remapper(options, replace(known, transparent=whole.transparent)).palette
                    learned.append((contender.name, palette, time.perf_counter() - start))

            def measure(entry: tuple[str, Palette, float], size: int = size) -> Run:
                name, palette, seconds = entry
                image = self.options.dither.apply(pixels, Remapper(palette, self.options.mapping_space, whole))
                figures = _figures(pixels, image) | {"seconds": seconds}
                if mask and unseen is not None:
                    figures["accuracy"] = _accuracy(image, mask, unseen)
                return Run(name, size, figures, image)

            yield from in_parallel(measure, learned)


def _figures(pixels: Bytes, image: IndexedImage) -> dict[str, float]:
    result = image.to_array()
    data = write_png([Subframe(image)], Picture.still(pixels), effort_preset(ENCODING_EFFORT).coding)
    return differences(pixels, result)._asdict() | {"ssimulacra2": ssimulacra2(pixels, result), "bytes": len(data)}


def _left_out(shape: tuple[int, ...]) -> Array:
    """Whole blocks, because a pixel's neighbours would give its class away."""
    rows, columns = (np.arange(side) * min(BLOCKS, side) // side for side in shape)
    unseen: Array = (rows[:, None] * 2 + columns + rows[:, None] // 2) % LEFT_OUT == 1
    return unseen


def _supervised(options: PaletteOptions, pixels: Bytes, mask: Mask, unseen: Array, transparent: bool) -> Palette:
    known = ~unseen & (mask.numbers >= 0)
    if not known.any():
        raise ValueError("labels covers too little of the image to train on")
    size, space = options.most_colors - transparent, space_named(options.space)
    palette = learn_labelled(pixels[known], mask.numbers[known], size, options.learner, space)
    if not transparent:
        return palette
    return Palette(palette.with_transparent(first=False).colors, labels=np.append(np.asarray(palette.labels), 0))


def _accuracy(image: IndexedImage, mask: Mask, unseen: Array) -> float:
    """How often an index names the class in the blocks left out. Unlabelled entries take their commonest class."""
    known, tested = (part & (mask.numbers >= 0) for part in (~unseen, unseen))
    if not (known.any() and tested.any()):
        raise ValueError("labels covers too little of the image to train on and to test")
    classes = image.palette.labels
    if classes is None:
        cells = image.indices[known].astype(np.intp) * len(mask.classes) + mask.numbers[known]
        classes = (
            np.bincount(cells, minlength=len(image.palette) * len(mask.classes))
            .reshape(len(image.palette), -1)
            .argmax(axis=1)
        )
    return float(np.mean(classes[image.indices[tested]] == mask.numbers[tested]))
