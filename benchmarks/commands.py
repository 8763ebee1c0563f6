"""CPU seconds and peak memory of the file commands, from start to exit, on small and large files.

    python benchmarks/commands.py

The texts come from five English sets, and each is labelled with its set's name. `label` is given a tenth of the labels.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from rulemill.files.output import write_rows
from sets import load, load_multi

SETS = ("stackoverflow", "banking77", "airline_tweets", "mr", "goemotions")
SIZES = (1000, 10_000, 100_000)
MOST_ENCODED = 1000
COMMANDS = ("mine", "themes --encoder none", "label --encoder none", "themes", "label")


def measure(*arguments: str) -> str:
    process = subprocess.Popen([Path(sys.executable).with_name("rulemill"), *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def main() -> None:
    rows = [
        {"text": text, "label": name}
        for name in SETS
        for text in (load_multi(name)[1] if name == "goemotions" else load(name)).texts
    ]
    random.Random(0).shuffle(rows)
    print(f"--help: {measure('--help')}\n")
    print("| Command | " + " | ".join(f"{size:,} texts" for size in SIZES) + " |\n" + "| --- " * (len(SIZES) + 1) + "|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "texts.csv")
        for command in COMMANDS:
            cells = []
            for size in SIZES:
                given = size // 10 if command.startswith("label") else size
                write_rows(file, [*rows[:given], *(row | {"label": ""} for row in rows[given:size])])
                is_slow = command in ("themes", "label") and size > MOST_ENCODED
                cells.append("" if is_slow else measure(*command.split(), str(file)))
            print(f"| `{command}` | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
