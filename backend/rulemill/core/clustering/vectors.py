"""Small operations on rows of vectors."""

import numpy as np


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Rows of length one, or zero. Unlike scikit-learn's `normalize`, this takes a matrix without rows or columns."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-6)
