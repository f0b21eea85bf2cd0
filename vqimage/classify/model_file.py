"""A trained model as JSON: numbers and text only, so opening one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from vqimage.classify.model import Model, Scaling
from vqimage.classify.tables.features import Columns
from vqimage.classify.voting import Voters
from vqimage.core.arrays import as_points, as_weights
from vqimage.core.codebook import CodeBook
from vqimage.core.errors import FileError

FORMAT, VERSION = "vqimage-model", 2
MOST_COLUMNS = 10_000_000


def model_bytes(model: Model, columns: Columns) -> bytes:
    voters = model.voters
    content = {
        "format": FORMAT,
        "version": VERSION,
        "method": model.method,
        "neighbors": voters.neighbors,
        "weights": voters.weights,
        "classes": model.classes,
        "class_weights": voters.class_weights,
        "columns": asdict(columns),
        "means": model.scaling.means,
        "spreads": model.scaling.spreads,
        "projection": voters.book.projection,
        "owners": voters.book.owners,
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
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise FileError(f"the file is damaged, or not a vqimage model: {error}") from error


def _model(content: dict[str, Any]) -> tuple[Model, Columns]:
    """Version 1 has no `owners`, `class_weights`, `categories` or `row_id`."""
    book = CodeBook(content["entries"], content["entry_classes"], content["projection"], owners=content.get("owners"))
    means, spreads = (as_points([content[name]], name)[0] for name in ("means", "spreads"))
    classes, numbers = content["classes"], np.asarray(book.labels)
    columns = Columns(**{"categories": [None] * len(content["columns"]["features"])} | content["columns"])
    places = [*columns.features, columns.label, *([] if columns.row_id is None else [columns.row_id])]
    agreeing = (
        all(categories is None or _are_texts(categories) for categories in columns.categories)
        and len(means) == len(spreads) == len(columns.one_hot) == book.vectors.shape[1]
        and spreads.min() > 0
        and _are_texts(classes)
        and numbers.dtype.kind == "i"
        and 0 <= numbers.min() <= numbers.max() < len(classes)
        and type(columns.width) is int
        and columns.width <= MOST_COLUMNS
        and all(type(place) is int and 0 <= place < columns.width for place in places)
        and len(set(places)) == len(places)
        and (columns.names is None or (_are_texts(columns.names) and len(columns.names) == columns.width))
    )
    if not agreeing:
        raise ValueError("its parts do not agree")
    class_weights = content.get("class_weights")
    if class_weights is not None:
        class_weights = as_weights(class_weights, len(classes), "class_weights")
        if not class_weights[numbers].all():
            raise ValueError("class_weights has a 0 for a class with entries")
    voters = Voters(book, numbers, len(classes), content["neighbors"], content["weights"], class_weights)
    return Model(str(content["method"]), Scaling(means, spreads), voters, np.array(classes, object)), columns


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and {type(value) for value in values} == {str}
