"""Tables as people save them: any usual separator, decimal commas, titles, empty cells.

`read_table` finds the layout and keeps every cell as text. `Table.numbers` converts a column.
Whatever was skipped or assumed on the way is in `Table.notes`, for the command to pass on.
"""

from aiplab.table.cells import is_missing, parse_number
from aiplab.table.columns import Table
from aiplab.table.layout import MAX_CELLS, is_legend, parse_table, read_table

__all__ = [
    "MAX_CELLS",
    "Table",
    "is_legend",
    "is_missing",
    "parse_number",
    "parse_table",
    "read_table",
]
