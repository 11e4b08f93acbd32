#!/usr/bin/env python3
"""Rebuild src/reader/words/open.txt from the word classes in WordNet 3.0.

    tools/build_lexicon.py /usr/share/wordnet > src/reader/words/open.txt

Debian's wordnet-base package holds the database. Only facts are taken from it: which parts of speech
a word can be, which are the usual ones, and the broad kind of thing that its commonest sense names.
"""

import sys
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PARTS = {"noun": "n", "verb": "v", "adj": "j", "adv": "r"}
SENSE_PARTS = {"1": "n", "2": "v", "3": "j", "4": "r", "5": "j"}
# By lexicographer file number.
NOUN_KINDS = {4: "event", 5: "animal", 6: "artifact", 8: "body", 11: "event", 13: "food", 14: "group"}
NOUN_KINDS |= {15: "place", 17: "place", 18: "human", 20: "plant", 28: "period"}
PHYSICAL_VERBS = {29, 32, 33, 34, 35, 38, 39}
# By ancestor: a word and which of its senses.
FINER_KINDS = {
    "building": [("structure", 0), ("way", 5), ("facility", 0)],
    "garment": [("clothing", 0), ("footwear", 1)],
    "vehicle": [("conveyance", 2)],
}
ARTIFACT_FILE = 6
PLACE_FILES = {15, 17}
USUAL_SHARE = 0.08


@dataclass
class Synset:
    file: int
    words: list[str]
    parents: list[str]


def rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def synsets(path: Path) -> dict[str, Synset]:
    found = {}
    for row in rows(path):
        count = int(row[3], 16)
        words = [word.split("(")[0] for word in row[4 : 4 + 2 * count : 2]]
        links = row[5 + 2 * count : row.index("|")]
        parents = [links[at + 1] for at in range(0, len(links) - 1, 4) if links[at] == "@"]
        found[row[0]] = Synset(int(row[1]), words, parents)
    return found


def known_names(data: dict[str, dict[str, Synset]]) -> set[str]:
    """Real places, and the adjectives and peoples made from names."""
    places = (synset for synset in data["n"].values() if synset.file in PLACE_FILES)
    words = (word for synset in [*places, *data["j"].values()] for word in synset.words)
    return {word.lower() for word in words if word.isalpha() and word.istitle() and len(word) > 3}


def main() -> None:
    folder = Path(sys.argv[1])
    data = {part: synsets(folder / f"data.{name}") for name, part in PARTS.items()}
    senses: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name, part in PARTS.items():
        for row in rows(folder / f"index.{name}"):
            common = [offset for offset in row[-int(row[2]) :] if row[0] in data[part][offset].words]
            if common and row[0].isalpha() and 2 < len(row[0]) < 15:
                senses[row[0]][part] = common
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, _, count in rows(folder / "cntlist.rev"):
        word, sense = key.split("%")
        uses[word][SENSE_PARTS[sense[0]]] += int(count)
    finer = {senses[word]["n"][sense]: kind for kind, roots in FINER_KINDS.items() for word, sense in roots}

    @cache
    def finer_kind(offset: str) -> str | None:
        return finer.get(offset) or next(filter(None, map(finer_kind, data["n"][offset].parents)), None)

    groups: dict[str, list[str]] = defaultdict(list)
    for word, parts in sorted(senses.items()):
        weight = {part: 3 * uses[word][part] + len(offsets) for part, offsets in parts.items()}
        order = sorted(parts, key=lambda part: -weight[part])
        usual = [part.upper() if weight[part] >= USUAL_SHARE * sum(weight.values()) else part for part in order]
        kinds = []
        if "n" in parts:
            kinds += [NOUN_KINDS.get(data["n"][parts["n"][0]].file), finer_kind(parts["n"][0])]
            if "artifact" not in kinds and any(data["n"][offset].file == ARTIFACT_FILE for offset in parts["n"]):
                kinds.append("made")
        if "v" in parts and data["v"][parts["v"][0]].file in PHYSICAL_VERBS:
            kinds.append("physical")
        groups[" ".join(["".join(usual), *filter(None, kinds)])].append(word)
    groups["- known_name"] = sorted(known_names(data) - senses.keys())
    print("# Made by tools/build_lexicon.py from WordNet 3.0, copyright 2006 Princeton University; see NOTICE.")
    print("# A heading gives the parts of speech, commonest first and rare ones in lower case, then the kinds.")
    for heading, words in sorted(groups.items()):
        print(f"[{heading}]\n{textwrap.fill(' '.join(words), 120)}")


if __name__ == "__main__":
    main()
