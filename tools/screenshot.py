#!/usr/bin/env python3
"""Retake docs/pictures from the release build, running in tmux."""

import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COLUMNS, ROWS = 112, 30
CELL_WIDTH, CELL_HEIGHT = 8.4, 17
PAPER, INK = "#1b1e24", "#d8dce3"
COLOURS = {1: "#f0717a", 2: "#98c379", 3: "#e5c07b", 4: "#6cb2f0", 5: "#c678dd", 6: "#5cc3cf"}
PROGRAM = str(ROOT / "target/release/throughline")
# Each picture's argument, and the keys that lead to it.
PICTURES = {
    "workstation": ("demo", ["C-n", "C-n", "C-n", "Tab"]),
    "bible": ("demo", ["C-p", "browse the cast", "Enter", "Enter"]),
    "insight": ("demo", ["S-F4", "4"]),
    "play": ("tale", ["I climb the stairs to the lamp."]),
}


@dataclass(frozen=True)
class Pen:
    colour: str = INK
    modes: frozenset[int] = frozenset()

    def after(self, codes: str) -> "Pen":
        pen, numbers = self, [int(code or 0) for code in re.split("[;:]", codes)]
        while numbers:
            code = numbers.pop(0)
            if code == 38:
                pen, numbers = replace(pen, colour=COLOURS.get(numbers[1], INK)), numbers[2:]
            elif 30 <= code <= 39:
                pen = replace(pen, colour=COLOURS.get(code - 30, INK))
            else:
                pen = replace(pen, modes=pen.modes | {code}) if code else Pen()
        return pen


def tmux(*args: str) -> str:
    call = ["tmux", "-u", "-L", "throughline-screenshot", *args]
    return subprocess.run(call, stdout=subprocess.PIPE, text=True, check=True).stdout


def capture(home: str, argument: str, keys: list[str]) -> str:
    command = ["env", "-i", f"HOME={home}", "TERM=xterm", PROGRAM, argument]
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "-c", home, *command)
    for key in keys:
        time.sleep(0.6)
        tmux("send-keys", key)
    time.sleep(0.6)
    screen = tmux("capture-pane", "-p", "-e")
    tmux("kill-server")
    time.sleep(0.6)
    return screen


def drawn(text: str, pen: Pen, column: int, row: int) -> str:
    x, y, width = 10 + column * CELL_WIDTH, 10 + row * CELL_HEIGHT, len(text) * CELL_WIDTH
    looks = {1: 'font-weight="bold"', 2: 'opacity=".55"', 4: 'text-decoration="underline"'}
    style = " ".join(look for mode, look in looks.items() if mode in pen.modes)
    is_reversed = 7 in pen.modes
    bar = f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{CELL_HEIGHT}" fill="{pen.colour}"/>'
    place = f'x="{x:.1f}" y="{y + 13}" textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs"'
    words = f'<text {place} fill="{PAPER if is_reversed else pen.colour}" {style}>{escape(text)}</text>'
    return (bar if is_reversed else "") + words


def picture(screen: str) -> str:
    shapes, pen = [], Pen()
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for index, piece in enumerate(re.split(r"\x1b\[([\d;:]*)m", line)):
            if index % 2:
                pen = pen.after(piece)
            elif piece:
                shapes += [drawn(piece, pen, column, row)] if piece.strip() else []
                column += len(piece)
    size = f'width="{COLUMNS * CELL_WIDTH + 20:.0f}" height="{ROWS * CELL_HEIGHT + 20}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" xml:space="preserve"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}><rect {size} rx="6" fill="{PAPER}"/>'
    return "\n".join([head, *shapes, "</svg>\n"])


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        subprocess.run([PROGRAM, "new", "tale", "--play", "--title", "The Lighthouse"], cwd=home, check=True)
        for name, (argument, keys) in PICTURES.items():
            (ROOT / f"docs/pictures/{name}.svg").write_text(picture(capture(home, argument, keys)))


if __name__ == "__main__":
    main()
