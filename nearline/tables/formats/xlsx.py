"""What calamine does not tell about an xlsx file: its size, number formats and unsaved formulas."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse

from nearline.limits import MAX_UNPACKED_BYTES, require_small_sheet, require_within

Place = tuple[int, int]  # row and column, from 0
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_TELLING_FORMAT = r"%|^00+$"  # a percentage, or a code with leading zeros
_WITH_UNIT = r'[#,0.]*[0#][\\ ]*" ?([^"\d]*[^\W_][^"]*)"'  # such as 0.0 "kg"
_LITERALS = r'"[^"]*"|[\\_*].'  # in a number format, a % among these scales nothing


@dataclass
class HiddenFacts:
    formats: dict[Place, str] = field(default_factory=dict)  # those that change a cell's meaning
    units: dict[int, str] = field(default_factory=dict)  # by column, those that formats show
    uncached: list[Place] = field(default_factory=list)  # formulas that were never computed
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cells


def require_small_parts(path: Path) -> None:
    """Calamine holds every cell up to the farthest one in memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_within(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked", "Save it as CSV.")
        for name in filter(re.compile(r"xl/worksheets/[^/]*$").match, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                require_small_sheet(_column_number(corner[1].decode()) * int(corner[2]))


def hidden_facts(path: Path, sheet: str) -> HiddenFacts:
    """None are found in a workbook of another format."""
    facts = HiddenFacts()
    if not zipfile.is_zipfile(path):
        return facts
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return facts
        workbook = fromstring(archive.read("xl/workbook.xml"))
        part, (styles, units) = _part_of(archive, workbook, sheet), _telling_styles(archive)
        if not (styles or units) and not re.search(rb"[<:]f[ >/]", archive.read(part)):
            return facts
        formulas: dict[Place, str | None] = {}
        for place, cell in _cells(archive, part):
            value, style = cell.findtext("{*}v"), cell.get("s", "0")
            if value and style in styles:
                facts.formats[place] = styles[style]
            if value and style in units:
                facts.units[place[1]] = units[style]
            # A formula that gives empty text has the type "str".
            if cell.find("{*}f") is not None and (
                value or cell.get("t") not in ("str", "inlineStr")
            ):
                formulas[place] = value
    # XlsxWriter stores 0 for every formula, and asks whoever opens the file to compute them.
    is_stale = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    are_zeros = is_stale and set(formulas.values()) == {"0"}
    facts.uncached = [place for place, value in formulas.items() if are_zeros or not value]
    return facts


def _part_of(archive: zipfile.ZipFile, workbook: Element, sheet: str) -> str:
    entry = next(one for one in workbook.iterfind(".//{*}sheet") if one.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _telling_styles(archive: zipfile.ZipFile) -> tuple[dict[str, str], dict[str, str]]:
    """By style, the number formats that change a cell's meaning, and the units that they show."""
    if "xl/styles.xml" not in archive.namelist():
        return {}, {}
    styles = fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_FORMATS | {
        one.get("numFmtId", ""): one.get("formatCode", "")
        for one in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    telling, units = {}, {}
    for position, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = formats.get(style.get("numFmtId", ""), "")
        if unit := re.fullmatch(_WITH_UNIT, code):
            units[str(position)] = unit[1].strip()
        elif re.search(_TELLING_FORMAT, bare := re.sub(_LITERALS, "", code)):
            telling[str(position)] = bare
    return telling, units


def _cells(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[Place, Element]]:
    """A row or cell without a reference follows the one before."""
    line = 0
    with archive.open(part) as file:
        for _, row in iterparse(file):
            if not row.tag.endswith("}row"):
                continue
            line, column = int(row.get("r", line + 1)), 0
            for cell in row:
                column = _column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                yield (line - 1, column - 1), cell
            row.clear()


def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
