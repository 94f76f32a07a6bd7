"""Draws the README's moving picture from the real dashboard: python docs/draw_demo.py docs/demo.gif"""

import sys
from functools import cache

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from stetho.live.session import Session
from stetho.sources.simulator import SimulatedPatient
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.paint import Painter

WIDTH, HEIGHT = 8, 16
BLOCKS = {"▀": (0, 7), "▄": (8, 15), "█": (0, 15)}
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def cell(character, style):
    ink = (
        tuple(style.color.get_truecolor(MONOKAI))
        if style.color and not style.color.is_default
        else (225, 225, 225)
    )
    paper = (
        tuple(style.bgcolor.get_truecolor(MONOKAI))
        if style.bgcolor and not style.bgcolor.is_default
        else (12, 12, 12)
    )
    ink = tuple(2 * part // 3 for part in ink) if style.dim else ink
    ink, paper = (paper, ink) if style.reverse else (ink, paper)
    image = Image.new("RGB", (WIDTH, HEIGHT), paper)
    draw = ImageDraw.Draw(image)
    if character in BLOCKS:
        draw.rectangle((0, BLOCKS[character][0], WIDTH, BLOCKS[character][1]), ink)
    elif 0x2800 <= ord(character) <= 0x28FF:
        for x, y in (dot for bit, dot in enumerate(DOTS) if ord(character) >> bit & 1):
            draw.rectangle((4 * x, 4 * y, 4 * x + 2, 4 * y + 2), ink)
    else:
        font = ImageFont.truetype(findfont("DejaVu Sans Mono" + ":bold" * bool(style.bold)), 13)
        draw.text((0, 0), character, ink, font)
    return image


def picture(rows, columns):
    image, console = Image.new("RGB", (columns * WIDTH, len(rows) * HEIGHT), (12, 12, 12)), Console()
    for y, line in enumerate(Text.from_ansi("\n".join(rows)).split(allow_blank=True)):
        styled = (
            (c, part.style or console.get_style("none")) for part in line.render(console) for c in part.text
        )
        for x, (character, style) in enumerate(styled):
            image.paste(cell(character, style), (x * WIDTH, y * HEIGHT))
    return image


def frames(columns=100, rows=28):
    session, dashboard = Session(SimulatedPatient()), Dashboard(SimulatedPatient.rate)
    painter, watcher = Painter(Console(force_terminal=True, color_system="truecolor")), session.watch()
    for update in session.pipeline.updates(30, longest_s=0.2):
        session.pass_on(update)
        dashboard.add(watcher.fresh_updates())
        if update.time_s > 14:
            drawn = dashboard.rows(painter, session.view(), (columns, rows))
            yield picture(drawn, columns).quantize(48, dither=Image.Dither.NONE)


if __name__ == "__main__":
    first, *rest = frames()
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=200, loop=0, optimize=True)
