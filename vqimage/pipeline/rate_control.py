"""Rate control: the number of entries and λ, for the default, for a quality and for a size."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from vqimage.files.sources import read
from vqimage.pipeline.animated import lost_flat_areas
from vqimage.pipeline.encoder import Encoded, Encoder
from vqimage.remap.remapper import Remapper

# λ is LAMBDA * (the palette's own error) ** LAMBDA_POWER, within the two bounds.
LAMBDA, LAMBDA_POWER = 2.92, 0.36
LEAST_USUAL_LAMBDA, MOST_LAMBDA_TO_ERROR = 0.01, 3.5
# With less texture than this there is little to copy from, and λ falls.
FULL_LAMBDA_AREA, LAMBDA_AREA_POWER = 250_000, 0.33
MOST_COLORS_FOR_PLAIN_DITHER = 16
# Motion hides more than a still does.
ANIMATED_LZW_LAMBDA = 24.0
# The ratio between the palette sizes that are tried for a quality or a size, with λ to turn and without.
COLORS_STEP, FINE_COLORS_STEP = 0.6, 0.88

LEAST_LAMBDA, FIRST_LAMBDA, MOST_LAMBDA = 0.004, 4.0, 20_000.0
MOST_TRIALS = 12
CLOSE_SCORE, CLOSE_LAMBDA = 0.1, 0.01
CLOSE_SIZE, FULL_ENOUGH = 0.985, 0.9
# A trial of an animation is slow, so it need not come as close.
CLOSE_ANIMATED_SCORE, CLOSE_ANIMATED_SIZE, CLOSE_ANIMATED_LAMBDA = 1.0, 0.95, 0.15
# Past this, moving shapes fray for few bytes, while what stands still keeps the score up.
MOST_ANIMATED_QUALITY_LAMBDA = 500.0
# Pixels stay longer in the whole than in a sample, and are drawn with more care at the same λ.
SAMPLE_LAMBDA_FACTOR = 1.6
# Typical changes in the logarithms of size, and of 100 − score, for a change in that of λ.
SIZE_SLOPE, ERROR_SLOPE = 0.35, 0.25


@dataclass(frozen=True)
class Trial:
    file: Encoded
    encoder: Encoder
    lambda_: float = 0

    @property
    def size(self) -> int:
        return len(self.file.data)

    @cached_property
    def score(self) -> float:
        """The mean SSIMULACRA2 of the frames, as decoded from the file."""
        from vqimage.pipeline.frame_scores import mean_score

        return mean_score(self.encoder.picture, read(self.file.data))


def by_default(encoder: Encoder) -> Encoded:
    return encoder.lossy(_usual_lambda(encoder, scene.remapper) for scene in encoder.scenes)


def _usual_lambda(encoder: Encoder, remapper: Remapper) -> float:
    """It follows the palette's own error, so near-lossless stays so.

    It is 0 for a palette so small that its dots are plain to see, since copying them would show as streaks.
    """
    if (remapper.palette.colors[:, 3] > 0).sum() <= MOST_COLORS_FOR_PLAIN_DITHER or remapper.is_coarse:
        return 0
    error, area = remapper.for_rate_distortion.typical_error, float(remapper.histogram.textured_counts.sum())
    lambda_ = min(LAMBDA * error**LAMBDA_POWER, MOST_LAMBDA_TO_ERROR * error)
    lambda_ = float(max(lambda_ * min(area / FULL_LAMBDA_AREA, 1) ** LAMBDA_AREA_POWER, LEAST_USUAL_LAMBDA))
    if encoder.format.searches_matches:
        return lambda_ * encoder.options.effort.lambda_factor
    return max(lambda_, ANIMATED_LZW_LAMBDA) if encoder.picture.count > 1 else lambda_


def smallest_with(quality: float, encoder: Encoder) -> Trial:
    """The smallest file found that scores at least `quality`, or else the one that scores highest.

    Where there is a sample, the palette's size is chosen on that, and the real picture only corrects its λ.
    """
    if sample := encoder.sample:
        guess = smallest_with(quality, sample)
        lambda_, rung = guess.lambda_ * SAMPLE_LAMBDA_FACTOR, _like(guess, encoder)
        best = _smallest_on(rung, quality, lambda_, or_exact=not lambda_)
        return best if best.score >= quality or rung is encoder else _smallest_on(encoder, quality, lambda_)

    rungs = _ladder(encoder)
    best = _smallest_on(next(rungs), quality, 0)
    for rung in rungs:
        if best.score < quality or (encoder.picture.count > 1 and _loses_flat_areas(rung, encoder)):
            break
        if (found := _smallest_on(rung, quality, best.lambda_)).score < quality or found.size > best.size:
            break
        best = found
    return best


def _smallest_on(rung: Encoder, quality: float, lambda_: float, *, or_exact: bool = True) -> Trial:
    """`smallest_with` for one size of palette. Without `or_exact`, an exact file is only the last resort."""
    window = CLOSE_SCORE if rung.picture.count == 1 else min(CLOSE_ANIMATED_SCORE, (100 - quality) / 8)

    def slack(trial: Trial) -> float:
        return math.log((100.01 - quality - window / 2) / (100.01 - trial.score)) / ERROR_SLOPE

    def close(trial: Trial) -> bool:
        return quality <= trial.score <= quality + window

    most = MOST_LAMBDA if rung.picture.count == 1 else MOST_ANIMATED_QUALITY_LAMBDA
    trials = _approach(rung, lambda_, slack, close, most) if rung.options.dither.trades_bits and quality < 100 else []
    if (or_exact or all(trial.score < quality for trial in trials)) and (lossless := rung.lossless()):
        trials.insert(0, Trial(lossless, rung))
    if all(trial.score < quality for trial in trials):
        trials.append(Trial(rung.lossy(repeat(0)), rung))
    passing = [trial for trial in trials if trial.score >= quality]
    return min(passing, key=lambda trial: trial.size) if passing else max(trials, key=lambda trial: trial.score)


def best_within(max_size: int, encoder: Encoder) -> Trial:
    """The best picture found in at most `max_size` bytes, or else the smallest file.

    Where there is a sample, the search begins with what is best for that, in its share of the bytes.
    """
    finest = _finest(encoder)
    if finest.size <= max_size:
        return finest
    start, lambda_, close_size = encoder, 0.0, CLOSE_SIZE if encoder.picture.count == 1 else CLOSE_ANIMATED_SIZE
    if sample := encoder.sample:
        guess = best_within(max(max_size * _finest(sample).size // finest.size, 1), sample)
        start, lambda_ = _like(guess, encoder), guess.lambda_

    def slack(trial: Trial) -> float:
        return math.log(trial.size / (max_size * (1 + close_size) / 2)) / SIZE_SLOPE

    def merit(trial: Trial) -> tuple[bool, float]:
        return trial.size >= FULL_ENOUGH * max_size, trial.score

    best, smallest = None, finest
    for rung in _ladder(start):
        if rung.options.dither.trades_bits:
            trials = _approach(rung, lambda_, slack, lambda trial: close_size * max_size <= trial.size <= max_size)
        else:
            trials = [Trial(rung.lossy(repeat(0)), rung)]
        smallest = min(smallest, *trials, key=lambda trial: trial.size)
        if found := max(
            (trial for trial in trials if trial.size <= max_size), key=lambda trial: trial.size, default=None
        ):
            if best and merit(found) <= merit(best):
                break
            best, lambda_ = found, found.lambda_
            if sample:
                break
    return best or smallest


def _finest(encoder: Encoder) -> Trial:
    return Trial(encoder.lossless() or encoder.lossy(repeat(0)), encoder)


def _like(guess: Trial, encoder: Encoder) -> Encoder:
    """With as many colours as were best for the sample."""
    colors = guess.encoder.options.colors
    return encoder.with_colors(colors) if colors and colors != encoder.options.colors else encoder


def _loses_flat_areas(rung: Encoder, finest: Encoder) -> bool:
    """The score hardly sees a background that is tinted, but a viewer sees it beside the page."""
    return lost_flat_areas(rung.scenes) > lost_flat_areas(finest.scenes)


def _ladder(encoder: Encoder) -> Iterator[Encoder]:
    """With ever fewer colours. Without λ to turn, the steps are finer."""
    yield encoder
    if encoder.options.palette is None:
        step = COLORS_STEP if encoder.options.dither.trades_bits else FINE_COLORS_STEP
        colors, least = encoder.colors_at_hand(), max(2, len(encoder.options.keep) + 1)
        while colors > least:
            colors = max(int(colors * step), least)
            yield encoder.with_colors(colors)


def _approach(
    encoder: Encoder,
    lambda_: float,
    slack: Callable[[Trial], float],
    close: Callable[[Trial], bool],
    most: float = MOST_LAMBDA,
) -> list[Trial]:
    """Trials on the way to a `slack` of 0. That is an estimate of how far λ's logarithm should rise."""
    lambda_ = min(lambda_, most) or (FIRST_LAMBDA if encoder.picture.count == 1 else ANIMATED_LZW_LAMBDA)
    trials: list[Trial] = []
    below = above = None  # The nearest (logarithm, slack) on either side.
    while len(trials) < MOST_TRIALS:
        trials.append(trial := Trial(encoder.lossy(repeat(lambda_)), encoder, lambda_))
        here = math.log(lambda_), slack(trial)
        if close(trial) or lambda_ == (most if here[1] > 0 else LEAST_LAMBDA):
            break
        below, above = (here, above) if here[1] > 0 else (below, here)
        if below and above:
            if above[0] - below[0] < (CLOSE_LAMBDA if encoder.picture.count == 1 else CLOSE_ANIMATED_LAMBDA):
                break
            # Never right at an end, where a lopsided curve would hold it.
            step = min(max(below[1] / (below[1] - above[1]), 0.1), 0.9)
            lambda_ = math.exp(below[0] + step * (above[0] - below[0]))
        else:
            stride = min(max(abs(here[1]), 0.02) * 1.5 ** (len(trials) - 1), 8)
            lambda_ = min(max(lambda_ * math.exp(math.copysign(stride, here[1])), LEAST_LAMBDA), most)
    return trials
