"""`compare`: runs each learner at each palette size, as `compress` does."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vqimage.color.pixels import has_transparent
from vqimage.color.space import space_named
from vqimage.comparison.classes import Split
from vqimage.comparison.study import Run, Study, pictured, with_typical_file
from vqimage.comparison.summary import Row, summarise
from vqimage.core.arrays import Array, Bytes, Floats, require_whole
from vqimage.core.codebook import CodeBook
from vqimage.files.masks import read_mask
from vqimage.files.profiles import in_srgb
from vqimage.files.sources import Source, each_source, read, read_still
from vqimage.formats.picture import Picture
from vqimage.learners.base import Learner
from vqimage.learners.methods import LABELLED_METHODS, learner_for, method_name
from vqimage.metrics.differences import differences
from vqimage.metrics.ssimulacra import ssimulacra2
from vqimage.palette.histogram import index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.labelled import learn_labelled
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.compress import compress_picture
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.quantize import quantize
from vqimage.remap.dither import Dither

SUPERVISED = "lvq+labels"
RANDOM_METHODS = ("scipy", "lvq", SUPERVISED, *LABELLED_METHODS)


def compare(
    sources: Source | Iterable[Source],
    methods: Sequence[str | Learner] = ("kmeans", "scipy", "lvq"),
    colors: int | Sequence[int] = (16, 256),
    *,
    labels: Source | None = None,
    seeds: int = 3,
    dither: str | bool | Dither = "auto",
    space: str = "perceptual",
    effort: int = 3,
) -> list[Row]:
    """One dictionary for each palette size and method, with means over the images and the `seeds`.

    With `labels`, a mask of one image's classes, supervised LVQ joins in, and each row has an `accuracy` and the
    `recall` of each class. docs/compare.md lists the keys.
    """
    options = PaletteOptions.of(dither=dither, space=space, effort=effort)
    comparison = Comparison.of(methods, colors, options, labelled=labels is not None, seeds=seeds)
    return summarise(comparison.run(each_source(sources), labels, pictures=False))


@dataclass(frozen=True)
class Contender:
    """A method in the comparison. A `supervised` one learns from the mask's classes."""

    name: str
    learners: dict[int | None, Learner]
    """One for each seed, or for None if it is not random."""
    supervised: bool

    @classmethod
    def of(cls, method: str | Learner, options: PaletteOptions, *, labelled: bool, seeds: int) -> Contender:
        supervised = method_name(method) in (SUPERVISED, *LABELLED_METHODS)
        if supervised and not labelled:
            raise ValueError(f"method {method_name(method)} needs labels; for a palette without them, use lvq")
        if method not in RANDOM_METHODS:
            return cls(str(method), {None: options.learner if method == "kmeans" else learner_for(method)}, supervised)
        name = "lvq" if method == SUPERVISED else method
        learners: dict[int | None, Learner] = {
            seed: learner_for(name, labelled=supervised, random_state=seed) for seed in range(seeds)
        }
        return cls(str(method), learners, supervised)

    def warm_up(self) -> None:
        """Learn once from three points, so that no measured time includes the learner's imports."""
        classes = np.array([0, 1, 0]) if self.supervised else None
        next(iter(self.learners.values())).learn(np.eye(3), 2, weights=np.ones(3), labels=classes)


@dataclass
class _Timed:
    """A learner that adds up the time spent in it."""

    learner: Learner
    seconds: float = 0

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        start = time.perf_counter()
        book = self.learner.learn(points, size, weights=weights, labels=labels)
        self.seconds += time.perf_counter() - start
        return book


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
        options: PaletteOptions,
        *,
        labelled: bool,
        seeds: int,
    ) -> Comparison:
        require_whole(seeds, "seeds", 1)
        sizes = np.unique(colors).tolist()
        listed = [methods] if isinstance(methods, str | Learner) else list(methods)
        if not sizes or not listed:
            raise ValueError("methods and colors must not be empty")
        if options.space == "distinct":
            raise ValueError("space must be perceptual or srgb, since the learners are compared by their error")
        for size in sizes:
            require_whole(size, "colors", 1, MOST_COLORS)
        contenders = {
            str(method): Contender.of(method, options, labelled=labelled, seeds=seeds)
            for method in listed + [SUPERVISED] * labelled
        }
        return cls(list(contenders.values()), sizes, options)

    def run(self, sources: Iterable[Source], labels: Source | None, *, pictures: bool) -> list[Study]:
        """With `pictures`, the studies in which the learners differ most keep their images, for a report."""
        for contender in self.contenders:
            contender.warm_up()
        studies: list[Study] = []
        for source in sources:
            if labels is not None and studies:
                raise ValueError("labels goes with exactly one image")
            name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"image {len(studies) + 1}"
            studies.append(self._study(name, in_srgb(read_still(source)), labels))
            kept = {id(study) for study in pictured(studies) if pictures}
            studies = [study if study.pixels is None or id(study) in kept else study.bare() for study in studies]
        if not studies:
            raise ValueError("sources is empty")
        return studies

    def _study(self, name: str, original: Picture, labels: Source | None) -> Study:
        picture = Picture.still(original.pixels, original.tags)  # Without its file, which compress might keep.
        split = None if labels is None else Split.of(read_mask(labels, picture.pixels))
        runs = []
        for size in self.sizes:
            for contender in self.contenders:
                runs += with_typical_file(
                    [self._run(picture, size, contender, seed, split) for seed in contender.learners]
                )
        return Study(name, runs, picture.pixels, split)

    def _run(self, picture: Picture, size: int, contender: Contender, seed: int | None, split: Split | None) -> Run:
        pixels, learner = picture.pixels, _Timed(contender.learners[seed])
        options = self.options._replace(colors=size, learner=learner)
        if split and contender.supervised:
            options = options._replace(palette=_supervised(pixels, split, options))
        file = compress_picture(picture, options, OutputOptions.of("png")).data
        result = read(file).pixels
        figures = differences(pixels, result)._asdict()
        figures |= {"ssimulacra2": ssimulacra2(pixels, result), "bytes": len(file), "seconds": learner.seconds}
        if not split:
            return Run(contender.name, size, figures, seed, file=file)
        palette = options.palette or indexed(file).palette
        prediction = split.predict(quantize(pixels, palette=palette, dither="none", space=options.space))
        accuracies, recall = split.scores(prediction)
        return Run(contender.name, size, figures | accuracies, seed, recall, file, prediction)


def indexed(file: bytes) -> IndexedImage:
    """The picture in an indexed file, on a palette of only the entries that it uses, with their shares."""
    image = index_exactly(read(file).pixels, MOST_COLORS)
    assert image
    return image


def _supervised(pixels: Bytes, split: Split, options: PaletteOptions) -> Palette:
    size, space = options.most_colors - has_transparent(pixels), space_named(options.space)
    return learn_labelled(pixels[split.training], split.mask.numbers[split.training], size, options.learner, space)
