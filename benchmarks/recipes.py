"""The peers' settings that need no PyTorch."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from sets import Part

SETFIT_STEPS = 250


def model_name(name: str) -> str:
    english = name[:3] not in ("de_", "fr_", "zh_")
    return "sentence-transformers/" + ("all-MiniLM-L6-v2" if english else "paraphrase-multilingual-MiniLM-L12-v2")


def head() -> LogisticRegression:
    return LogisticRegression(C=10, max_iter=300)


def svm() -> LinearSVC:
    return LinearSVC(class_weight="balanced")


def svm_grams(name: str, pool: Part) -> TfidfVectorizer:
    unit = {"analyzer": "char"} if name.startswith("zh_") else {"token_pattern": r"\w+"}
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2, **unit).fit(pool.texts)
