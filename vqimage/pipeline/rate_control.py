"""Rate control: the number of entries and λ, for the default, for a quality and for a size.

Both follow from one number, the *tolerance*: how much error may show, as a multiple of the default's. At 1, it is what
can only just be seen. A palette gets the entries that keep each tile's error within the tolerance, or all of them if
that is out of reach, as in a photo. A quality or a size is met by searching the tolerance.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import SupportsFloat

import numpy as np

from vqimage.metrics.tiles import SIDE
from vqimage.pipeline.bracketing import MOST_TRIALS, approach
from vqimage.pipeline.encoder import Encoded, Encoder
from vqimage.pipeline.fitting import Fit, Fitter
from vqimage.pipeline.remapping import LEAST_COLORS_TO_SPARE
from vqimage.remap.dither import Dither
from vqimage.remap.remapper import Remapper

# At a tolerance of 1: the visible error that no tile may pass, and before the repairs, the tiles' mean and high error.
LOCAL_BOUND, MEAN_BOUND, HIGH_BOUND = 1.0, 0.45, 2.0
# The search for a palette's size starts at FIRST_SHARE * (the number of colours) ** FIRST_POWER.
FIRST_SHARE, FIRST_POWER = 0.55, 0.56
# Errors fall about as size ** (−1 / SIZE_POWER). The size is kept short: entries for the worst tiles do more good.
SIZE_POWER, SIZE_SHARE, MOST_SIZE_SHARE = 0.7, 0.8, 0.875
# A palette that lacks a main colour errs far more than that power says, so a small one may only double in a round.
LEAST_GROWTH, GROWTH_ENTRIES = 2, 8
MOST_SIZE_ROUNDS, CLOSE_SIZES, LEAST_EXCESS = 2, 1.8, 0.3
# Entries cost a large soft area little, and spare it bands: its errors count once for so many tiles, up to a limit.
SOFT_TILES, MOST_SOFT_WEIGHT = 1000, 2.5
# A higher tolerance is better spent on λ there, so they also count tolerance ** SOFT_POWER times.
SOFT_POWER = 0.25
# With a smaller share of soft tiles, a row of tiles gains too little from λ to be worth the time.
LEAST_SOFT_ROW_SHARE = 0.04
# A sharp tile that is left so many times past the bound is dithered after all.
DITHER_FROM = 4
# Above 1, a palette's own tolerance is tolerance ** PALETTE_POWER, and λ takes up the rest.
PALETTE_POWER = 0.6
# Past this tolerance, λ works on edges too, with no diffusion unless this share of the tiles are soft.
EDGES_TRADE_FROM, DIFFUSED_SOFT_SHARE = 4, 0.4
# Past this tolerance of its own, a palette is not repaired and spares no flat colour, to reach the smallest sizes.
FEWEST_FROM = 500
# No palette holds a picture that is this soft and has so many colours for each entry.
PHOTO_SOFT_SHARE, PHOTO_COLORS = 0.75, 80
# With so many soft tiles, fewer colours are enough: they all get entries anyway.
LARGE_PHOTO_TILES, LARGE_PHOTO_COLORS = 2500, 22
# A large picture with this share of tiles from a camera is a photo too, even in greys, and keeps its fine tones.
CAMERA_SHARE = 0.5
# Where the size is not fitted, it falls in steps as tolerance ** −SHRINK_POWER, once the tolerance is past a threshold.
SHRINK_FROM, SHRINK_POWER, SHRINK_STEP, FINE_SHRINK_STEP = 4, 0.5, 0.7, 0.9
# For an animation, the threshold is a λ, and the size falls faster.
ANIMATED_SHRINK_LAMBDA, ANIMATED_SHRINK_POWER = 230, 0.75

# With a fitted palette, λ is FITTED_LAMBDA * (the mean error over its bound, if it is past it) ** EXCESS_POWER.
FITTED_LAMBDA, EXCESS_POWER = 1.4, 0.6
# Otherwise it is LAMBDA * (the palette's own error) ** LAMBDA_POWER, within the two bounds.
LAMBDA, LAMBDA_POWER = 2.8, 0.366
LEAST_LAMBDA, MOST_LAMBDA_TO_ERROR = 0.2, 3.5
# With less texture than this there is little to copy from, and λ falls.
FULL_LAMBDA_AREA, AREA_POWER, FITTED_AREA_POWER = 250_000, 0.33, 0.15
MOST_COLORS_FOR_PLAIN_DITHER = 16
# Motion hides more than a still does.
ANIMATED_LZW_LAMBDA = 24.0
# For a quality, an animation's λ stops here: past it, moving shapes fray while what stands still keeps the score up.
MOST_ANIMATED_LAMBDA = 500

LEAST_TOLERANCE, MOST_TOLERANCE = 1 / 500, 1_000_000
# Below this, a still looks no better than with no trade at all, and a photo even takes more bytes.
LEAST_USEFUL_TOLERANCE = 1 / 25
# For a quality, a still's tolerance is at most ((100 − quality) / LOCAL_LOSS) ** LOCAL_POWER, and need not be under 1.
LOCAL_LOSS, LOCAL_POWER = 10, 4.0
# Flat padding shrinks 100 − score about as (the share of busy tiles) ** DILUTION_POWER.
DILUTION_POWER = 0.22
# What a photo typically loses at a tolerance of 1, and how the logarithms of that and of size change with its own.
USUAL_LOSS, LOSS_SLOPE, SIZE_SLOPE = 17, 0.3, 0.35
# A search ends when this share of the loss or size that was allowed is used, and the score is this near its aim.
CLOSE_LOSS, CLOSE_SIZE, WIDEST_SCORE_GAP = 0.96, 0.96, 1.0
# A graphic that uses this share of a size is preferred, unless a smaller one scores so many points more.
FULL_SIZE, FULL_SIZE_POINTS = 0.9, 3
# A trial that fits a palette takes so many times as long as one that does not.
FITTED_TRIAL_COST = 1.6
# A trial of an animation is slow, so it need not come as close.
CLOSE_ANIMATED_LOSS, WIDEST_ANIMATED_GAP = 0.78, 1.6


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    file: Encoded
    encoder: Encoder
    tolerance: float = 0

    @property
    def size(self) -> int:
        return len(self.file.data)

    @cached_property
    def score(self) -> float:
        """The mean SSIMULACRA2 of the frames, as decoded from the file."""
        from vqimage.pipeline.scoring import score_of

        return score_of(self.file.data, self.encoder.picture, self.encoder.options)


def by_default(encoder: Encoder) -> Encoded:
    return _Control(encoder).encode(1, plain=True)


def smallest_with(quality: float, encoder: Encoder) -> Trial:
    """The smallest file found that scores at least `quality`, or else the one that scores highest."""
    control, loss = _Control(encoder, spares_edges=True), 100.01 - quality
    if quality == 100 and (lossless := encoder.lossless()):
        return Trial(lossless, encoder)
    moves = encoder.picture.count > 1 and encoder.options.dither.trades_bits
    most = max((loss / LOCAL_LOSS) ** LOCAL_POWER, 1) if control.fits_size else MOST_TOLERANCE
    most = MOST_ANIMATED_LAMBDA / control.unit_lambda if moves else most
    allowed = loss * control.busy_share**DILUTION_POWER

    def slack(trial: Trial, _: float) -> float:
        return math.log(allowed / (100.01 - trial.score)) / LOSS_SLOPE

    start = most if control.fits_size else 1 if moves else (allowed / USUAL_LOSS) ** (1 / LOSS_SLOPE)
    share, gap = (CLOSE_ANIMATED_LOSS, WIDEST_ANIMATED_GAP) if moves else (CLOSE_LOSS, WIDEST_SCORE_GAP)
    close = max(share, 1 - gap / loss)
    patience = encoder.options.effort.trials if encoder.picture.count == 1 else MOST_TRIALS
    patience = round(patience / FITTED_TRIAL_COST) if control.fits_size else patience
    trials = control.search(slack, -math.log(close) / LOSS_SLOPE, start, most, patience)
    # An exact animation takes long, and is larger than one that has really traded errors for bytes.
    has_traded = moves and any(
        slack(trial, 1) >= 0 and ANIMATED_LZW_LAMBDA / control.unit_lambda <= trial.tolerance < most for trial in trials
    )
    if quality < 100 and not has_traded and (lossless := encoder.lossless()):
        trials.insert(0, Trial(lossless, encoder))
    if passed := [trial for trial in trials if slack(trial, 1) >= 0]:
        return min(passed, key=lambda trial: trial.size)
    return max(trials, key=lambda trial: trial.score)


def best_within(max_size: int, encoder: Encoder) -> Trial:
    """The best picture found in at most `max_size` bytes, or else the smallest file."""
    if (lossless := encoder.lossless()) and len(lossless.data) <= max_size:
        return Trial(lossless, encoder)

    def slack(trial: Trial, share: float) -> float:
        return math.log(trial.size / (max_size * share)) / SIZE_SLOPE

    control = _Control(encoder)
    enough = math.log(CLOSE_SIZE) / SIZE_SLOPE
    trials = control.search(slack, enough, 1, MOST_TOLERANCE, MOST_TRIALS)
    if control.fits_size and trials[-1].tolerance > EDGES_TRADE_FROM:
        # Whether a graphic's edges or its entries had better give way differs from one to the next.
        sparing = _Control(encoder, spares_edges=True)
        trials += sparing.search(slack, enough, trials[-1].tolerance, MOST_TOLERANCE, MOST_TRIALS)
    if not (fitting := [trial for trial in trials if trial.size <= max_size]):
        return min(trials, key=lambda trial: trial.size)
    if control.fits_size:
        return max(fitting, key=lambda trial: trial.score + FULL_SIZE_POINTS * (trial.size >= FULL_SIZE * max_size))
    return min(fitting, key=lambda trial: trial.tolerance)


class _Control:
    """Encodes one picture at any tolerance."""

    def __init__(self, encoder: Encoder, *, spares_edges: bool = False) -> None:
        """With `spares_edges`, sharp tiles keep their bound at any tolerance. Only a size may demand more of them."""
        self.encoder, self.options, self.spares_edges = encoder, encoder.options, spares_edges
        self._with_size = {self.options.most_colors: encoder}

    def search(
        self, slack: Callable[[Trial, float], float], enough: float, start: float, most: float, patience: int
    ) -> list[Trial]:
        """Trials on the way to a `slack` between 0 and `enough`: first on a sample, if it saves time, and then in full.

        The slack estimates how far the tolerance's logarithm should rise. It is told the share of the picture tried.
        """
        least = self.least_tolerance
        if not self.fits_size and (sample := self.encoder.sample):
            control = _Control(replace(self.encoder, picture=sample.picture))
            estimates = approach(control.trial, lambda trial: slack(trial, sample.share), enough, start, least, most)
            # The last estimate may lie at either end of what is enough, and the whole is likelier to from the middle.
            miss = slack(estimates[-1], sample.share) - enough / 2
            start = estimates[-1].tolerance * math.exp(miss if abs(miss) <= abs(enough) else 0)
        return approach(self.trial, lambda trial: slack(trial, 1), enough, start, least, most, patience)

    def trial(self, tolerance: float) -> Trial:
        return Trial(self.encode(tolerance), self.encoder, tolerance)

    def encode(self, tolerance: float, *, plain: bool = False) -> Encoded:
        """If `plain`, dots that are plain to see are not traded for bytes, since copying them would show as streaks."""
        scale = tolerance * (tolerance > self.least_tolerance)
        if self.encoder.format.searches_matches:
            scale *= self.options.effort.lambda_factor
        if not self.fits_size:
            encoder = self._shrunk(tolerance)
            # A still's λ rises smoothly if it follows the full palette.
            scenes = encoder.scenes if encoder.picture.count > 1 else self.encoder.scenes
            return encoder.lossy(
                0 if plain and _shows_dots(remapper) else scale * self._usual_lambda(remapper) for _, remapper in scenes
            )
        palette_tolerance = min(tolerance, tolerance**PALETTE_POWER)
        fitter, fit = self._fitted(palette_tolerance)
        encoder, remapper, (busy, free, _) = self.encoder, fitter.remapper(fit), self.encoder.tile_map
        if tolerance > EDGES_TRADE_FROM and not self.spares_edges:
            if free.sum() < DIFFUSED_SOFT_SHARE * busy.sum():
                encoder = replace(encoder, options=self.options._replace(dither=Dither(strength=0)))
            free = np.ones_like(free)
        else:
            free = free & (free.mean(axis=1, keepdims=True) >= LEAST_SOFT_ROW_SHARE)
            free |= fitter.tiles.past(fit.errors, DITHER_FROM * LOCAL_BOUND * palette_tolerance, free.shape)
        excess = fit.mean_error / (MEAN_BOUND * palette_tolerance)
        if plain and excess > 1 and _shows_dots(remapper):
            scale = 0
        area = np.count_nonzero(free & busy) * SIDE**2
        lambda_ = scale * FITTED_LAMBDA * max(excess, 1) ** EXCESS_POWER * _area_share(area) ** FITTED_AREA_POWER
        return encoder.still(remapper, lambda_, free)

    @cached_property
    def fits_size(self) -> bool:
        """Whether the palette's size is fitted to the tolerance."""
        options = self.options
        if self.encoder.picture.count > 1 or options.restricts_colors or not options.dither.trades_bits:
            return False
        busy, soft = self.encoder.tile_map.busy.sum(), self.encoder.tile_map.soft.sum()
        colors_an_entry = len(self.encoder.histogram.colors) / options.most_colors
        many = colors_an_entry > (LARGE_PHOTO_COLORS if soft > LARGE_PHOTO_TILES else PHOTO_COLORS)
        many |= self.encoder.tile_map.photographed > max(CAMERA_SHARE * busy, LARGE_PHOTO_TILES)
        return bool(busy) and not (many and soft > PHOTO_SOFT_SHARE * busy)

    @cached_property
    def least_tolerance(self) -> float:
        """At which λ is 0."""
        fills_size = self.fits_size and not self.spares_edges
        return LEAST_TOLERANCE if fills_size or self.encoder.picture.count > 1 else LEAST_USEFUL_TOLERANCE

    @cached_property
    def unit_lambda(self) -> float:
        """An animation's highest at a tolerance of 1."""
        return max(self._usual_lambda(remapper) for _, remapper in self.encoder.scenes)

    @cached_property
    def busy_share(self) -> float:
        busy = self.encoder.tile_map.busy if self.encoder.picture.count == 1 else np.ones(1)
        return max(int(busy.sum()), 1) / busy.size

    def _fitted(self, tolerance: float) -> tuple[Fitter, Fit]:
        histogram, soft, raised = self.encoder.histogram, self.encoder.tile_map.soft, max(tolerance, 1)
        soft_weight = min(max(np.count_nonzero(soft) / SOFT_TILES, 1), MOST_SOFT_WEIGHT) * raised**SOFT_POWER
        repairs = tolerance < FEWEST_FROM
        # A tinted background looks wrong at any tolerance.
        flat_weight = raised if repairs else 1
        fitter = Fitter(self.encoder.tiles.weighted(soft, soft_weight, flat_weight), histogram, self.options)
        least, most = len(self.options.keep) + 1 + histogram.transparent, self.options.most_colors
        largest, bound = min(max(int(most * MOST_SIZE_SHARE), least), most), LOCAL_BOUND * tolerance
        guess = round(FIRST_SHARE * len(self.encoder.tiles.colors) ** FIRST_POWER / tolerance**0.5)
        fit = fitter.learn(size := min(max(guess, least), largest))
        for _ in range(MOST_SIZE_ROUNDS):
            excess = max(fit.mean_error / MEAN_BOUND, fit.high_error / HIGH_BOUND) / tolerance
            growth = max(LEAST_GROWTH, size // GROWTH_ENTRIES)
            wanted = min(max(round(size * excess**SIZE_POWER * SIZE_SHARE), size // 2, least), growth * size, largest)
            if wanted == size or (repairs and max(wanted, size) < CLOSE_SIZES * min(wanted, size)):
                break
            fitter.boost(fit, bound * max(excess, LEAST_EXCESS))
            fit = fitter.learn(size := wanted)
        return fitter, fitter.repaired(fit, bound, most if repairs else size)

    def _shrunk(self, tolerance: float) -> Encoder:
        """Without λ to turn, the size falls from a tolerance of 1 on, and in finer steps."""
        options, still = self.options, self.encoder.picture.count == 1
        threshold, power, step = float(SHRINK_FROM), SHRINK_POWER, SHRINK_STEP
        if not options.dither.trades_bits:
            threshold, step = 1, FINE_SHRINK_STEP
        elif not still:
            threshold, power = ANIMATED_SHRINK_LAMBDA / self.unit_lambda, ANIMATED_SHRINK_POWER
        if options.palette is not None or tolerance <= threshold:
            return self.encoder
        steps = round(math.log((tolerance / threshold) ** -power, step))
        least = 2 if still or not options.dither.trades_bits else LEAST_COLORS_TO_SPARE
        size = min(max(round(options.most_colors * step**steps), least, len(options.keep) + 1), options.most_colors)
        return self._with_size.setdefault(size, self.encoder.with_colors(size))

    def _usual_lambda(self, remapper: Remapper) -> float:
        """It follows the palette's own error, so that near-lossless stays so."""
        format, moves = self.encoder.format, self.encoder.picture.count > 1
        error = remapper.in_space(format.error_space).typical_error
        area = remapper.histogram.textured_counts.sum() if moves else self.encoder.tile_map.busy.sum() * SIDE**2
        lambda_ = min(LAMBDA * error**LAMBDA_POWER, MOST_LAMBDA_TO_ERROR * error) * _area_share(area) ** AREA_POWER
        return float(max(lambda_, ANIMATED_LZW_LAMBDA if moves and not format.searches_matches else LEAST_LAMBDA))


def _area_share(area: SupportsFloat) -> float:
    return min(float(area) / FULL_LAMBDA_AREA, 1)


def _shows_dots(remapper: Remapper) -> bool:
    return bool(np.count_nonzero(remapper.palette.colors[:, 3]) <= MOST_COLORS_FOR_PLAIN_DITHER or remapper.is_coarse)
