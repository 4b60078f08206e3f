"""One small table, and the ways in which people and programs save it."""

import bz2
import gzip
import io
import lzma
import zipfile

ROWS = [
    ["größe", "city", "price", "y"],
    *(
        [
            f"{i * 1.25 - 6:.2f}",
            ("Köln", "São Paulo", "Oslo")[i % 3],
            f"{1000 + 997.5 * i}",
            f"{i**2 % 7}",
        ]
        for i in range(12)
    ),
]


def text(separator=",", end="\n", cell=str, rows=ROWS):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def numbers(change):
    """Apply `change` to the numeric cells of the data rows."""
    return lambda cell: change(cell) if cell[-1].isdigit() else cell


def grouped(cell):
    return f"{float(cell):,.2f}"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


CLEAN = text()
HEADER, FIRST, *OTHERS = CLEAN.splitlines(keepends=True)
REST = "".join(OTHERS)
SAVED = {
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "runs of spaces": text("  \t ", cell=lambda cell: f'"{cell}"' if " " in cell else cell),
    "decimal commas": text(";", cell=lambda cell: cell.replace(".", ",")),
    "quoted decimal commas": text(cell=lambda cell: '"' + cell.replace(".", ",") + '"'),
    "thousands commas": text(";", cell=numbers(grouped)),
    "thousands points": text(";", cell=numbers(lambda c: grouped(c).translate({44: ".", 46: ","}))),
    "thousands spaces": text(";", cell=numbers(lambda c: grouped(c).replace(",", "\xa0"))),
    "negatives in brackets": text(cell=lambda c: f"({c[1:]})" if c[0] == "-" else c),
    "minus signs": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "currency": text(rows=[ROWS[0], *([a, b, f"${c}", d] for a, b, c, d in ROWS[1:])]),
    "windows line ends": text(end="\r\n"),
    "old mac line ends": text(end="\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": text("\t", "\r\n").encode("utf-16"),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"a/t.csv": CLEAN, "README.txt": "Prices", "__MACOSX/a/._t.csv": "x"}),
    "gzip": gzip.compress(text(";").encode("cp1252")),
    "title rows": f"Prices, by city\nExported,2024-01-31\n\n{CLEAN}",
    "padded title": f"Prices,,,\n,,,\n{CLEAN}",
    "declared separator": "sep=;\n" + text(";"),
    "empty rows": f"{HEADER}\n{FIRST},,,\n  \n{REST}\n\n",
    "empty columns": text(rows=[["", *row[:2], "", *row[2:], ""] for row in ROWS]),
    "trailing separator in rows only": HEADER + text(end=",\n", rows=ROWS[1:]),
    "spaces around cells": text(" , "),
    "quotes after spaces": text(", ", cell=lambda cell: f'"{cell}"'),
    "header case": HEADER.title() + FIRST + "".join(OTHERS),
    "a word in another case": CLEAN.replace("Oslo", "OSLO", 1),
    "footnote": f"{CLEAN}\nSource: a survey\n",
    "padded footnote": f"{CLEAN},,,\nSource: a survey,,,\n",
    "totals above a footnote": f"{CLEAN}10.5,Total,77835,\nSource: a survey,,,\n",
    "totals first": f"{HEADER},All,77835,\n{FIRST}{REST}",
    "statistics": f"{CLEAN}\n10.5,Total,77835,\n0.88,Mean,6486.25,\n4.51,SD,3596.5,\n7.75,Max,,4\n",
    "subtotals": "".join(
        [HEADER, FIRST, *OTHERS[:3], ",A Total,9985,\n", *OTHERS[3:], ",B Total,67850,\n"]
    )
    + ",Grand Total,77835,\n",
    "psql": "".join([text(" | ", rows=ROWS[:1]), "---+---+---+---\n", text(" | ", rows=ROWS[1:])])
    + "(12 rows)\n",
    "a note beside the table": text(end=",,\n").replace("1,,\n", "1,,check\n", 1),
    "accounting": text(
        rows=[
            ROWS[0],
            *([f"$({a[1:]})" if "-" in a else f" ${a} ", *rest] for a, *rest in ROWS[1:]),
        ]
    ).replace(",0\n", ", -   \n"),
    "other currencies": text(
        rows=[ROWS[0], *([a, b, f"R$ {c}", f"Rs. {d}"] for a, b, c, d in ROWS[1:])]
    ),
    "a comment above the header": f"# columns: größe, city, price, y\n{CLEAN}",
    "comments between rows": f"{HEADER}# first, of two\n{FIRST}#second\n# third,,,\n{REST}",
    "a long preamble": "# a remark, and another\n" * 300 + CLEAN,
    "a header in two rows": f"größe,City,Price,y\n,,net,\n{FIRST}{REST}",
    "notes in two cells": f"{CLEAN},,,\nNote:,rounded,,\n* p<0.05,,,\n2024-01-31,,,\n",
    "the end of a DOS file": f"{CLEAN.rstrip()}\x1a",
    "joined files": f"{HEADER}{FIRST}\ufeff{HEADER.title()}{REST}",
    "a row of units": f"{HEADER}m2,,1000 EUR,-\n{FIRST}{REST}",
    "joined files with units": f"{HEADER}m,,EUR,\n{FIRST}{HEADER}m,,EUR,\n{REST}",
    "a survey's labels": f"{HEADER}Size?,Town?,1. What price?,Why?\nq1,q2,q3,q4\n{FIRST}{REST}",
    "cells kept from Excel": text(cell=lambda cell: f'="{cell}"'),
    "a footnote with the separator": f"{CLEAN}Source: a survey, 2024\n",
    "header as a comment": f"# {CLEAN}",
    "units": text(";", rows=[ROWS[0], *([f"{a} m²", b, f"{c}kWh", d] for a, b, c, d in ROWS[1:])]),
    "totals": f"{CLEAN}10.5,Total,77835,{sum(i**2 % 7 for i in range(12))}\n",
}


def assert_is_the_table(table):
    assert [name.lower() for name in table] == ROWS[0]
    expected = [[float(a), b, float(c), float(d)] for a, b, c, d in ROWS[1:]]
    assert table.astype(object).to_numpy().tolist() == expected
