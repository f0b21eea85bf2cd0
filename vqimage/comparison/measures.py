"""The measures by which learners are compared: what each means, and how large a difference has to be to count."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    form: str
    more_is_better: bool
    meaning: str
    margin: float = 0
    """A smaller difference than this, plus `margin_share` of the best figure, is a tie."""
    margin_share: float = 0

    def text(self, value: float | None) -> str:
        return "–" if value is None else self.form.format(value).replace("inf", "∞")

    def margin_at(self, best: float) -> float:
        return self.margin + (self.margin_share and self.margin_share * abs(best))


MEASURES = {
    "balanced_accuracy": Measure(
        "balanced accuracy",
        "{:.1%}",
        True,
        "The mean of the classes' recalls, so a small class counts as much as a large one.",
        margin=0.01,
    ),
    "accuracy": Measure(
        "accuracy", "{:.1%}", True, "The share of held-out pixels whose nearest entry has their class.", margin=0.01
    ),
    "ssimulacra2": Measure(
        "SSIMULACRA2",
        "{:.1f}",
        True,
        "How alike the result looks: 100 is identical, 90 visually lossless, 70 high and 50 medium quality.",
        margin=1.0,
    ),
    "bytes": Measure("bytes", "{:,.0f}", False, "The size of the PNG that compress writes.", margin_share=0.02),
    "psnr": Measure("PSNR", "{:.2f}", True, "MSE in decibels. Higher is closer; 3 more is half the error.", margin=0.2),
    "mse": Measure(
        "MSE", "{:.2f}", False, "The mean squared error of red, green and blue. Lower is closer.", margin_share=0.047
    ),
    "delta_e": Measure(
        "ΔE",
        "{:.2f}",
        False,
        "A pixel's mean colour difference, in CIELAB. About 2 is just visible between two patches.",
        margin=0.05,
        margin_share=0.02,
    ),
    "delta_e_99": Measure(
        "ΔE 99%",
        "{:.2f}",
        False,
        "The colour difference that only the worst 1% of pixels exceed.",
        margin=0.05,
        margin_share=0.02,
    ),
    "seconds": Measure("seconds", "{:.3f}", False, "The time spent in the learner.", margin=0.01, margin_share=0.25),
}
