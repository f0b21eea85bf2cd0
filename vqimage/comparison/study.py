"""All the runs on one image, and which images are worth picturing."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean

from vqimage.comparison.classes import Prediction, Split
from vqimage.core.arrays import Bytes

# A report holds whole images, so it pictures this many at most, and beyond the first, only so many pixels.
MOST_PICTURED_IMAGES, MOST_PICTURED_PIXELS = 6, 8_000_000


@dataclass(frozen=True)
class Run:
    """One learner, with one seed, at one palette size."""

    method: str
    colors: int
    figures: dict[str, float]
    seed: int | None = None
    recall: dict[str, float] = field(default_factory=dict)
    file: bytes | None = None
    prediction: Prediction | None = None

    @property
    def merit(self) -> float:
        return self.figures.get("balanced_accuracy", self.figures["ssimulacra2"])

    def bare(self) -> Run:
        return replace(self, file=None, prediction=None)


@dataclass(frozen=True)
class Study:
    """Only an image that is to be pictured has `pixels`, and only its typical runs have a `file`."""

    name: str
    runs: list[Run]
    pixels: Bytes | None = None
    split: Split | None = None

    def by_entrant(self) -> dict[tuple[int, str], list[Run]]:
        """The runs of each palette size and method."""
        groups = defaultdict(list)
        for run in self.runs:
            groups[run.colors, run.method].append(run)
        return groups

    def disagreement(self) -> float:
        """The widest gap between two learners' merits at one size."""
        merits = defaultdict(list)
        for (colors, _), runs in self.by_entrant().items():
            merits[colors].append(fmean(run.merit for run in runs))
        return max(max(rivals) - min(rivals) for rivals in merits.values())

    def bare(self) -> Study:
        return replace(self, runs=[run.bare() for run in self.runs], pixels=None)


def with_typical_file(seeds: list[Run]) -> list[Run]:
    """Only the run that is nearest to the seeds' mean keeps its file."""
    mean = fmean(run.merit for run in seeds)
    typical = min(seeds, key=lambda run: abs(run.merit - mean))
    return [run if run is typical else run.bare() for run in seeds]


def pictured(studies: list[Study]) -> list[Study]:
    """Those on which the learners differ most, in that order, as far as there is room."""
    chosen: list[Study] = []
    room = MOST_PICTURED_PIXELS
    for study in sorted((study for study in studies if study.pixels is not None), key=Study.disagreement, reverse=True):
        assert study.pixels is not None
        room -= study.pixels[..., 0].size
        if chosen and (room < 0 or len(chosen) == MOST_PICTURED_IMAGES):
            break
        chosen.append(study)
    return chosen
