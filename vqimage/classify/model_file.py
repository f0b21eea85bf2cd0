"""A trained model as JSON: numbers and text only, so opening one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from vqimage.classify.model import Model, Scaling
from vqimage.classify.tables.table import Columns
from vqimage.classify.voting import Voters
from vqimage.core.arrays import as_points
from vqimage.core.codebook import CodeBook
from vqimage.core.errors import FileError

FORMAT, VERSION = "vqimage-model", 1


def model_bytes(model: Model, columns: Columns) -> bytes:
    voters = model.voters
    content = {
        "format": FORMAT,
        "version": VERSION,
        "method": model.method,
        "neighbors": voters.neighbors,
        "weights": voters.weights,
        "classes": model.classes,
        "columns": asdict(columns),
        "means": model.scaling.means,
        "spreads": model.scaling.spreads,
        "projection": voters.book.projection,
        "entry_classes": voters.classes,
        "entries": voters.book.vectors,
    }
    return json.dumps(content, default=np.ndarray.tolist).encode()


def load_model(path: Path) -> tuple[Model, Columns]:
    try:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise FileError("the file is not a vqimage model")
        if content["version"] > VERSION:
            raise FileError(f"the model has version {content['version']}, and needs a newer vqimage")
        return _model(content)
    except FileError:
        raise
    except KeyError as error:
        raise FileError(f"the model file is damaged: it lacks {error}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise FileError(f"the file is damaged, or not a vqimage model: {error}") from error


def _model(content: dict[str, Any]) -> tuple[Model, Columns]:
    book = CodeBook(content["entries"], content["entry_classes"], content["projection"])
    means, spreads = (as_points([content[name]], name)[0] for name in ("means", "spreads"))
    classes, numbers = np.array(content["classes"], str), np.asarray(book.labels)
    columns = Columns(**content["columns"])
    agreeing = (
        len(means) == len(spreads) == len(columns.features) == book.vectors.shape[1]
        and spreads.min() > 0
        and classes.ndim == 1
        and numbers.dtype.kind == "i"
        and 0 <= numbers.min() <= numbers.max() < len(classes)
        and all(isinstance(place, int) and 0 <= place < columns.width for place in [*columns.features, columns.label])
        and columns.label not in columns.features
        and (
            columns.names is None
            or [type(name) for name in columns.names].count(str) == len(columns.names) == columns.width
        )
    )
    if not agreeing:
        raise ValueError("its parts do not agree")
    voters = Voters(book, numbers, len(classes), content["neighbors"], content["weights"])
    return Model(str(content["method"]), Scaling(means, spreads), voters, classes), columns
