"""The peers' half of speed.py, which runs it in their environment: JSON in, and JSON on the last line out."""

import json
import sys
import tempfile
import time

from datasets import Dataset
from sentence_transformers import SentenceTransformer
from setfit import SetFitModel, Trainer, TrainingArguments

from recipes import SETFIT_STEPS, model_name

TIMED_STEPS = 4


def encode(name: str, texts: list[str]) -> tuple[float, list]:
    model = SentenceTransformer(name, device="cpu")
    model.encode(texts[:8])
    start = time.process_time()
    vectors = model.encode(texts, normalize_embeddings=True, prompt="query: " if "e5-" in name else None)
    return time.process_time() - start, vectors.tolist()


def train(rows: dict[str, list]) -> float:
    """The time of a few steps, less that of a run with one, scaled up to a whole training."""
    model, seconds = SetFitModel.from_pretrained(model_name("trec")), []
    for steps in (1, 1 + TIMED_STEPS):
        with tempfile.TemporaryDirectory() as folder:
            settings = TrainingArguments(
                folder, num_iterations=5, max_steps=steps, save_strategy="no", report_to="none"
            )
            trainer = Trainer(model=model, args=settings, train_dataset=Dataset.from_dict(rows))
            start = time.process_time()
            trainer.train_embeddings(rows["text"], rows["label"], args=settings)
            seconds.append(time.process_time() - start)
    return (seconds[1] - seconds[0]) * SETFIT_STEPS / TIMED_STEPS


if __name__ == "__main__":
    jobs = json.load(sys.stdin)
    print("\n" + json.dumps({"encode": [encode(*job) for job in jobs["encode"]], "train": train(jobs["train"])}))
