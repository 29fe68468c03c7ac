"""A section as text for the terminal."""

from textwrap import fill

from ._document import Section, Table

_WIDTH = 110
# A redirected console may have no such characters, and a lost minus sign would change a result.
_PLAIN = str.maketrans({"−": "-", "–": "-", "“": '"', "”": '"', "×": "x", "≤": "<="})


def as_text(section: Section, tables: bool = False) -> str:
    """Return the findings, and if asked the tables after them."""
    parts = [fill(f"{section.title}. {' '.join(section.findings)}", _WIDTH)]
    for table in (block for block in section.blocks if tables and isinstance(block, Table)):
        parts.append(f"{fill(table.caption, _WIDTH)}\n{table.cells.to_string(index=False)}")
    return "\n\n".join(parts).translate(_PLAIN)
