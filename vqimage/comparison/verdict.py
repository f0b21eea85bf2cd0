"""The answer in words: which learner to use, by how much it leads, and whether that shows."""

from collections import defaultdict
from collections.abc import Sequence

from vqimage.comparison.measures import MEASURES
from vqimage.comparison.summary import DEFAULT_METHOD, Row, by_image, by_size, deciding_measure, default_among

# Rules of thumb, in points of SSIMULACRA2: the lead that shows side by side, and the score above which none does.
PLAIN_LEAD, VISUALLY_LOSSLESS = 5.0, 90.0
# A smaller lead in points, or difference in size, would be printed as 0.0.
LEAST_LEAD, LEAST_GROWTH = 0.05, 0.0005
# A learner that recalls less of a class than this has missed it.
MISSED_RECALL = 0.1


def headline(rows: list[Row]) -> str:
    sizes = defaultdict(list)
    for row in rows:
        if row["recommended"]:
            sizes[row["method"]].append(row["colors"])
    if len(sizes) == 1:
        return f"Use {next(iter(sizes))}."
    return f"Use {_listed([f'{method} at {colours(*its_sizes)}' for method, its_sizes in sizes.items()])}."


def verdict(rows: list[Row]) -> list[str]:
    """A few sentences for each palette size."""
    return [f"At {colours(colors)}, {' '.join(_reasons(rivals))}" for colors, rivals in by_size(rows).items()]


def colours(*counts: int) -> str:
    return f"{_listed(counts)} colour{'s' * (counts != (1,))}"


def _listed(items: Sequence[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def _reasons(rivals: list[Row]) -> list[str]:
    chosen, measure = next(row for row in rivals if row["recommended"]), deciding_measure(rivals[0])
    if len(rivals) == 1:
        return [f"only {chosen['method']} was run."]
    if all(row["mse"] == 0 for row in rivals) and measure == "ssimulacra2":
        return ["any learner will do: the colours fit, so nothing is learned or lost."]
    default = default_among(rivals)
    other = max((row for row in rivals if row is not chosen), key=lambda row: row[measure])
    if chosen is not default and other["standing"][measure] != "behind":
        other = default  # Where several tie for the lead, what matters is their gain over the default.
    ahead, behind = (other, chosen) if other[measure] > chosen[measure] else (chosen, other)
    tied = behind["standing"][measure] != "behind"
    why = ", the default" if tied and chosen["method"] == DEFAULT_METHOD else ""
    if tied and chosen["standing"]["bytes"] != "behind" and other["standing"]["bytes"] == "behind":
        why = ", for its smaller file"
    details = _on_looks(ahead, behind, tied) if measure == "ssimulacra2" else _on_classes(ahead, behind, tied, rivals)
    subject = "It" if ahead is chosen else ahead["method"]
    return [f"use {chosen['method']}{why}. {subject}", *details]


def _on_looks(ahead: Row, behind: Row, tied: bool) -> list[str]:
    """What is said of the one `ahead`, from the verb on."""
    lead, growth = ahead["ssimulacra2"] - behind["ssimulacra2"], ahead["bytes"] / behind["bytes"] - 1
    direction = "larger" if growth > 0 else "smaller"
    size = "of the same size" if abs(growth) < LEAST_GROWTH else f"{abs(growth):.1%} {direction}"
    if lead < LEAST_LEAD:
        return [f"scores the same as {behind['method']} in SSIMULACRA2, in a file {size}."]
    sentences = [
        f"leads {behind['method']} by {lead:.1f} points of SSIMULACRA2, in a file {size}.",
        _visibility(lead, behind["ssimulacra2"], tied),
    ]
    if len(ahead["images"]) > 1:
        leads = [first["ssimulacra2"] - second["ssimulacra2"] for first, second in by_image([ahead, behind])]
        sentences.append(
            f"It is ahead on {sum(each > 0 for each in leads)} of {len(leads)} images, by {max(leads):.1f} at most."
        )
    return sentences


def _visibility(lead: float, lower_score: float, tied: bool) -> str:
    if lower_score >= VISUALLY_LOSSLESS:
        return "Nobody could see that: both are visually lossless."
    if lead <= MEASURES["ssimulacra2"].margin:
        return "Nobody could see that."
    if tied:
        return "That is no more than the seed changes it."
    return "That can be seen side by side." if lead >= PLAIN_LEAD else "That shows only on a close look."


def _on_classes(ahead: Row, behind: Row, tied: bool, rivals: list[Row]) -> list[str]:
    first, second, baseline = (row["balanced_accuracy"] for row in (ahead, behind, ahead["baseline"]))
    sentences = [
        f"has a balanced accuracy of {first:.1%}, and {behind['method']} of {second:.1%}"
        f"{', which is a tie' * tied}. The baseline is {baseline:.1%}."
    ]
    for name in ahead["recall"]:
        if blind := [row["method"] for row in rivals if row["recall"][name] < MISSED_RECALL]:
            sentences.append(f"Class {name} is missed by {_listed(blind)}.")
    return sentences
