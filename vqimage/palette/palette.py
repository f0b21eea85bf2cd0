"""The palette: RGBA colours, in order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Array, Bytes, Floats

# An image's palette holds the first number. A master, from which its entries are chosen, holds the second.
MOST_COLORS, MOST_MASTER_COLORS = 256, 4096

Color = tuple[int, ...]


@dataclass(frozen=True, eq=False, init=False)
class Palette:
    """`colors` is (K, 4) uint8 RGBA. `shares` sums to 1: how much of the image each entry stands for.

    `labels` gives each entry's class, if the palette was learned with a mask. A transparent entry's is None.
    """

    colors: Bytes
    shares: Floats
    labels: Array | None

    def __init__(self, colors: object, shares: object = None, labels: Array | None = None) -> None:
        """`colors` are rows of RGB or RGBA from 0 to 255. `shares` may be counts, and are equal if left out."""
        rows = np.asarray(colors)
        if rows.ndim != 2 or rows.shape[1] not in (3, 4) or not 1 <= len(rows) <= MOST_MASTER_COLORS:
            raise ValueError(
                f"a palette has 1 to {MOST_MASTER_COLORS:,} rows of RGB or RGBA, not the shape {rows.shape}"
            )
        if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() > 255:
            raise ValueError("a palette's colors must be whole numbers from 0 to 255")
        rgba = np.full((len(rows), 4), 255, np.uint8)
        rgba[:, : rows.shape[1]] = rows
        amounts = np.ones(len(rows)) if shares is None else np.asarray(shares, np.float64)
        if amounts.shape != (len(rows),) or not (amounts.min() >= 0 and 0 < amounts.sum() < np.inf):
            raise ValueError("shares must have one number for each color, none negative and not all zero")
        if labels is not None and np.shape(labels) != (len(rows),):
            raise ValueError("labels must have one item for each color")
        object.__setattr__(self, "colors", rgba)
        object.__setattr__(self, "shares", amounts / amounts.sum())
        object.__setattr__(self, "labels", None if labels is None else np.asarray(labels))

    def __len__(self) -> int:
        return len(self.colors)

    @property
    def hex(self) -> list[str]:
        """Each entry as #rrggbb, or as #rrggbbaa if it is not opaque."""
        return ["#" + bytes(color if color[3] < 255 else color[:3]).hex() for color in self.colors.tolist()]

    @property
    def transparent_entry(self) -> int | None:
        """The first entry whose alpha is 0."""
        entry = int(self.colors[:, 3].argmin())
        return None if self.colors[entry, 3] else entry

    @property
    def has_soft_alpha(self) -> bool:
        return bool((self.colors[:, 3] % 255).any())

    @property
    def index_bits(self) -> int:
        return max((len(self) - 1).bit_length(), 1)

    def with_transparent(self, *, first: bool) -> "Palette":
        """This palette if it has a transparent entry, or else with one added."""
        if self.transparent_entry is not None:
            return self
        if len(self) >= MOST_COLORS:
            raise ValueError("the image has transparency, but the palette has no transparent entry and no room for one")
        place = 0 if first else len(self)
        labels = None if self.labels is None else np.insert(self.labels.astype(object), place, np.array(None))
        return Palette(np.insert(self.colors, place, 0, axis=0), np.insert(self.shares, place, 0), labels)

    def in_file_order(self) -> "Palette":
        """Transparent entries first, which shortens PNG's list of alphas, and otherwise the largest share first."""
        return self._reordered(np.lexsort([-self.shares, self.colors[:, 3] == 255, self.colors[:, 3] > 0]))

    def by_share(self) -> "Palette":
        """The largest share first."""
        return self._reordered(np.argsort(-self.shares, kind="stable"))

    def _reordered(self, order: Array) -> "Palette":
        return Palette(self.colors[order], self.shares[order], None if self.labels is None else self.labels[order])

    def __repr__(self) -> str:
        return f"<Palette of {len(self)}: {' '.join(self.hex[:8])}{' ...' * (len(self) > 8)}>"

    def _repr_html_(self) -> str:
        """Swatches, for notebooks."""
        style = "display:inline-block;width:2em;height:2em;margin:1px;outline:1px solid #8884"
        return "".join(
            f'<span title="{code} {share:.1%}" style="{style};background:{code}"></span>'
            for code, share in zip(self.hex, self.shares, strict=True)
        )


def color_of(color: object) -> Color:
    """RGBA, from a hex code of 3, 4, 6 or 8 digits, or from three or four numbers."""
    if isinstance(color, str) and (
        code := re.fullmatch(r"#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", color.strip().lower())
    ):
        digits = code[1] if len(code[1]) > 4 else "".join(2 * digit for digit in code[1])
        return (*bytes.fromhex(digits), 255)[:4]
    if isinstance(color, Sequence | np.ndarray) and not isinstance(color, str):
        return tuple(Palette([color]).colors[0].tolist())
    raise ValueError(f"expected a hex colour such as #0066ff, not {str(color)[:40]!r}")
