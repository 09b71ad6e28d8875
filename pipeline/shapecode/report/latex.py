"""A table as LaTeX that fits a one-column page at 8 points, whatever its text holds."""

import re
import textwrap
import unicodedata
from itertools import product

from tabulate import LATEX_ESCAPE_RULES

SYMBOLS = {"±": "pm", "×": "times", "√": "surd", "↑": "uparrow", "↓": "downarrow", "γ": "gamma"}
# Brackets and stars would be read as arguments of the previous row's line break.
ESCAPES = (
    LATEX_ESCAPE_RULES
    | {"[": "{[}", "*": "{*}", "|": r"\textbar{}", "–": "--", "−": "$-$", "’": "'"}  # noqa: RUF001
    | {symbol: rf"$\{name}$" for symbol, name in SYMBOLS.items()}
)
KNOWN_TO_PDFLATEX = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
# In points: the text width of LaTeX's `article`, and the space around a column.
PAGE_WIDTH, GAP = 345, 6
PAGE_LINES, CAPTION_LETTERS = 50, 55  # in lines of the table, which are lower than a caption's
WRAPS = (
    44,
    32,
    24,
    18,
    13,
)  # the most letters in a line of a cell, from the best to the last resort
# The widths of letters in Computer Modern at 8 points, rounded up.
NARROW, WIDE = set(" .,:;'()[]!|fijlrt-"), set("mw%&±×@")
Lines = list[list[str]]  # the header, and then the rows


def latex_table(name: str, caption: str, alignment: list[str], lines: Lines) -> str:
    """Text is wrapped to fit the page. Rows and columns that do not go on in a further table."""
    for limit in WRAPS:
        columns = [
            _wrapped([line[at] for line in lines], side, limit) for at, side in enumerate(alignment)
        ]
        widths = [GAP + max(_width(text) for cell in one for text in cell) for one in columns]
        if sum(widths) <= PAGE_WIDTH:
            break
    # The columns that tell the rows apart stand in every part.
    keys = next((n for n in (1, 2, 3) if len({tuple(line[:n]) for line in lines}) == len(lines)), 1)
    parts = [list(range(keys))]
    for at in range(keys, len(columns)):
        if len(parts[-1]) > keys and sum(widths[one] for one in [*parts[-1], at]) > PAGE_WIDTH:
            parts.append(list(range(keys)))
        parts[-1].append(at)
    title = _escaped(caption.partition(". ")[0]).replace("]", "{]}")
    heading = rf"\caption[{{{title}}}]{{{_escaped(caption)}}}\label{{tab:{name}}}"
    heights = [max(map(len, row)) for row in zip(*columns, strict=True)]
    floats = []
    for rows, part in product(_pages(heights, len(caption) // CAPTION_LETTERS + 1), parts):
        cells = [[columns[at][row] for row in rows] for at in part]
        floats.append(_float(heading, cells, [alignment[at][0] for at in part]))
        heading = rf"Table~\ref{{tab:{name}}}, continued.\par\smallskip"
    return "% Needs \\usepackage{booktabs}.\n" + "".join(floats)


def _pages(heights: list[int], taken: int) -> list[list[int]]:
    """The rows of each page, led by the header. The caption has `taken` lines of the first."""
    pages = [[0]]
    for row, height in enumerate(heights[1:], 1):
        if (
            len(pages[-1]) > 1
            and taken + height + sum(heights[at] for at in pages[-1]) > PAGE_LINES
        ):
            pages.append([0])
            taken = 0
        pages[-1].append(row)
    return pages


def _wrapped(cells: list[str], side: str, limit: int) -> list[list[str]]:
    """Each cell's lines. Numbers are never broken, and their heading is hardly wider than they
    are."""
    heading, *body = (" ".join(cell.split()) for cell in cells)
    rows = [[cell] if side == "right" else textwrap.wrap(cell, limit) or [""] for cell in body]
    room = max([limit // 3, *(len(text) for cell in rows for text in cell)])
    longest = max(map(len, heading.split()), default=0)
    return [textwrap.wrap(heading, max(room, min(longest, WRAPS[0]))) or [""], *rows]


def _width(text: str) -> float:
    def width(letter: str) -> float:
        if letter not in ESCAPES and not KNOWN_TO_PDFLATEX.match(letter):
            return 36  # shown by its number
        return 3.1 if letter in NARROW else 7 if letter in WIDE or letter.isupper() else 4.4

    return sum(map(width, text))


def _float(heading: str, columns: list[list[list[str]]], sides: list[str]) -> str:
    def cell(texts: list[str], side: str, place: str) -> str:
        lines = r"\\".join(map(_escaped, texts))
        stack = rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"
        return stack if len(texts) > 1 else lines

    header, *rows = (
        " & ".join(cell(*one, "t" if at else "b") for one in zip(row, sides, strict=True)) + r" \\"
        for at, row in enumerate(zip(*columns, strict=True))
    )
    parts = [
        r"\begin{table*}",
        r"\centering\sloppy\footnotesize\setlength{\tabcolsep}{3pt}",
        heading,
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(parts) + "\n"


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(letter: str) -> str:
    if letter in ESCAPES or KNOWN_TO_PDFLATEX.match(letter):
        return str(ESCAPES.get(letter, letter))
    # XeLaTeX and LuaLaTeX take any letter. pdfLaTeX would stop at it, so it gets the number.
    number = f"{{[}}U+{ord(letter):04X}]"
    return rf"\ifdefined\Umathcode {letter}\else{number}\fi{{}}" if letter.isprintable() else number
