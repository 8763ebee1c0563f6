"""Model-written texts with a planted truth."""

import numpy as np

from rulemill.core.text.encoder import load_encoder

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = {
    "food": "soup bread cheese dinner recipe kitchen salad pasta oven sauce",
    "sport": "football goal referee stadium coach league striker penalty tournament goalkeeper",
    "money": "invoice refund payment bank fee credit loan salary tax receipt",
    "space": "rocket planet orbit astronaut galaxy telescope comet moon satellite asteroid",
}
FILLERS = "today really maybe people thing good new please thanks little"


def planted(names=("food", "sport", "money"), each=30, seed=0):
    """Shuffled texts and their themes. Each text has three words of its theme and two fillers."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(names, each))
    texts = [
        "the {} and {} {} with {} {}".format(
            *rng.permutation([*rng.choice(WORDS[name].split(), 3, replace=False), *rng.choice(FILLERS.split(), 2)])
        )
        for name in truth
    ]
    return texts, truth


def embed(texts):
    return load_encoder(ENCODER).encode(texts)
