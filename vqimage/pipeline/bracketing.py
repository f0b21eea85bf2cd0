"""Finds a positive number at which a costly, noisy and roughly monotonic trial just passes."""

import math
from collections.abc import Callable
from typing import TypeVar

Trial = TypeVar("Trial")

MOST_TRIALS = 12
# In logarithms: the longest stride, and the narrowest bracket that is worth another trial.
LONGEST_STRIDE, NARROWEST = 8, 0.02
# How far the slope between two trials is trusted over the slack's own estimate.
LEAST_SLOPE, MOST_SLOPE = 0.25, 3


def approach(
    attempt: Callable[[float], Trial],
    slack: Callable[[Trial], float],
    enough: float,
    start: float,
    least: float,
    most: float,
    patience: int = MOST_TRIALS,
) -> list[Trial]:
    """Trials on the way to a `slack` between 0 and `enough`, which estimates how far the logarithm should rise.

    A slack of the same sign as `enough` passes. After `patience` trials, any that has passed will do.
    """
    trials: list[Trial] = []
    value, slope = min(max(start, least), most), 1.0
    last = below = above = None  # Each is a logarithm, and how far its slack is from the aim.
    while len(trials) < MOST_TRIALS:
        trials.append(attempt(value))
        place, miss = here = math.log(value), slack(trials[-1]) - enough / 2
        if abs(miss) <= abs(enough) / 2 or value == (most if miss > 0 else least):
            break
        below, above = (here, above) if miss > 0 else (below, here)
        if len(trials) >= patience and (below if enough > 0 else above):
            break
        if below and above:
            if above[0] - below[0] < NARROWEST:
                break
            # Never right at an end, where a lopsided curve would hold it.
            share = min(max(below[1] / (below[1] - above[1]), 0.1), 0.9)
            value = math.exp(below[0] + share * (above[0] - below[0]))
        else:
            if last:
                slope = min(max((last[1] - miss) / (place - last[0]), LEAST_SLOPE * slope), MOST_SLOPE)
            # The last trial that there is patience for should rather pass than be close.
            miss -= enough * (len(trials) >= patience - 1 and miss * enough < 0)
            value = min(max(value * math.exp(min(max(miss / slope, -LONGEST_STRIDE), LONGEST_STRIDE)), least), most)
        last = here
    return trials
