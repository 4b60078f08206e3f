"""What calamine does not tell about an ods file: percentages, long durations and merged cells."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from nearline.tables.formats.xlsx import HiddenFacts

ISO_DURATION = "PThHmMsS"  # calamine leaves one of a day or more in this form, as text
_FORMATS = {"percentage": "0%", "time": ISO_DURATION}
_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def is_ods(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _CONTENT in archive.namelist()


def ods_facts(path: Path, sheet: str) -> HiddenFacts:
    with zipfile.ZipFile(path) as archive:
        content = archive.read(_CONTENT)
    facts = HiddenFacts()
    if not re.search(rb'"percentage"|"time"|rows-spanned="(?!1")', content):
        return facts
    for rows, columns, cell in _cells(content, sheet):
        if number_format := _FORMATS.get(cell.get(_VALUE_TYPE, "")):
            facts.formats |= dict.fromkeys(product(rows, columns), number_format)
        if (height := _count(cell, "rows-spanned")) > 1:
            facts.merged += [((rows[0], at), (rows[0] + height - 1, at)) for at in columns]
    return facts


def as_duration(value: Any) -> Any:
    """pandas reads this form too, but not with 100 hours or more."""
    if not (found := re.fullmatch(r"(-?)PT(\d+)H(\d+)M([\d.]+)S", str(value))):
        return value
    length = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
    return -length if found[1] else length


def _cells(content: bytes, sheet: str) -> Iterator[tuple[range, range, Element]]:
    """Each cell with the rows and columns that it fills: equal neighbours are stored once."""
    current, rows = None, range(0)
    for event, element in iterparse(BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            current = element.get(f"{_TABLE}name")
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if current == sheet:
                rows, columns = _after(rows, _count(element, "rows-repeated")), range(0)
                for cell in element:
                    columns = _after(columns, _count(cell, "columns-repeated"))
                    yield rows, columns, cell
            element.clear()


def _after(previous: range, count: int) -> range:
    return range(previous.stop, previous.stop + count)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
