import re


def inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    harmless = re.fullmatch(r"[-+][\d,. ±]+(e[-+]\d+)?|-[xyz]", cell)
    return (
        f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) and not harmless else cell
    )
