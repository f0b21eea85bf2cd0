"""The names that `method` takes. Each learner is imported when it is first asked for."""

from vqimage.learners.base import Learner

PALETTE_METHODS = ("kmeans", "scipy", "lvq", "knn")
LABELLED_METHODS = ("lvq1", "olvq1", "lvq2.1", "lvq3", "glvq", "grlvq", "gmlvq", "lgmlvq")


def method_name(method: str | Learner) -> str:
    """An `LVQ` object goes by its rule."""
    return str(getattr(method, "rule", method))


def learner_for(method: str | Learner, *, labelled: bool = False, random_state: int | None = 0) -> Learner:
    """The learner that a name stands for, on points with or without labels. A learner stands for itself."""
    if isinstance(method, Learner) and not isinstance(method, type):
        return method
    if method == "kmeans":
        from vqimage.learners.kmeans import KMeans

        return KMeans()
    if method == "scipy":
        from vqimage.learners.scipy_kmeans import SciPyKMeans

        return SciPyKMeans(random_state=random_state)
    if method == "knn":
        from vqimage.learners.knn import KNN

        return KNN()
    if method in LABELLED_METHODS and not labelled:
        raise ValueError(f"method {method} needs labels; for a palette without them, use lvq")
    if method in ("lvq", *LABELLED_METHODS):
        from vqimage.learners.lvq import LVQ

        return LVQ(str(method), random_state=random_state)
    names = ", ".join(PALETTE_METHODS + LABELLED_METHODS if labelled else PALETTE_METHODS)
    raise ValueError(f"method must be one of {names}, or a learner, not {method!r}")
