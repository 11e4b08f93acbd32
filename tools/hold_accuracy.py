#!/usr/bin/env python3
"""Run the corpus scorers on the release build, and fail if any figure is worse than tools/accuracy.json has it.

    tools/hold_accuracy.py SCORE.py            check
    tools/hold_accuracy.py SCORE.py --record   write the present figures

A measure is one of SCORE.py's, or "bible" for score_bible.py. After "modern", it is taken on the modern novels.
"""

import json
import subprocess
import sys
from pathlib import Path

RECORD = Path(__file__).with_name("accuracy.json")
LOWER_IS_BETTER = {"traps_sprung", "per_100k_words"}


def command(scorer: Path, measure: str) -> list[str | Path]:
    *part, name = measure.split()
    script: list[str | Path] = [scorer.with_name("score_bible.py")] if name == "bible" else [scorer, name]
    return [sys.executable, "-B", *script, "--corpus", scorer.parents[1].joinpath("corpus", *part)]


def main() -> None:
    scorer = Path(sys.argv[1]).resolve()
    held: dict[str, dict[str, float]] = json.loads(RECORD.read_text())
    fallen = []
    for measure, figures in held.items():
        printed = subprocess.run(command(scorer, measure), stdout=subprocess.PIPE, text=True, check=True)
        now = json.loads(printed.stdout.splitlines()[-1])
        for name, floor in figures.items():
            print(f"{measure} {name}: {now[name]} (held at {floor})")
            if now[name] > floor if name in LOWER_IS_BETTER else now[name] < floor:
                fallen.append(f"{measure} {name}")
            figures[name] = now[name]
    if "--record" in sys.argv:
        RECORD.write_text(json.dumps(held, indent=2) + "\n")
    elif fallen:
        sys.exit(f"Worse than before: {', '.join(fallen)}. The scorer's -v lists each miss and false alarm.")


if __name__ == "__main__":
    main()
