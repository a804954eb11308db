import struct
import zlib

import pytest

from seedui.errors import SeeduiError
from seedui.items import limits, load_items
from seedui.items.readers import workbook
from tests.items import forms
from tests.items.forms import FORMS, ROWS, one_item, save
from tests.support import png


@pytest.mark.parametrize(
    ("limit", "value", "form"),
    [
        *(("ROWS", 3, form) for form in ("csv", "xlsx", "json", "jsonl", "evalscope")),
        ("FILE_BYTES", 100, "csv"),
        ("WHOLE_BYTES", 100, "json"),
        ("WHOLE_BYTES", 100, "xlsx"),
        ("ROW_BYTES", 150, "vlmevalkit"),
        ("UNPACKED_BYTES", 100, "authors"),
        ("UNPACKED_BYTES", 100, "parquet"),
        ("IMAGE_BYTES", 20, "csv"),
        ("IMAGE_BYTES", 20, "parquet"),
        ("COLUMNS", 5, "csv"),
        ("FILES", 1, "csv"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, form):
    save(tmp_path, FORMS[form](ROWS))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(SeeduiError, match="the limit of"):
        load_items(tmp_path)


def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    small = png()
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + small[24:29]
    save(tmp_path, {"huge.png": small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]})
    with pytest.raises(SeeduiError, match="50,000×50,000, over the limit"):
        load_items(one_item(tmp_path, image="huge.png"))


@pytest.mark.parametrize("depth", [40, 100_000])
def test_deep_nesting_is_refused(tmp_path, depth):
    path = one_item(tmp_path, extra="here")
    path.write_text(path.read_text().replace('"here"', "[" * depth + "]" * depth))
    with pytest.raises(SeeduiError, match="nested deeper than the limit"):
        load_items(path)


def test_a_zip_that_swells_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_MEMBER_BYTES", limits.MB)
    path = save(tmp_path, {"set.zip": forms.zipped({"q.csv": b" " * 2 * limits.MB})})
    with pytest.raises(SeeduiError, match="times its packed size"):
        load_items(path)


def test_zips_inside_zips_end_at_the_limit(tmp_path):
    files = FORMS["csv"](ROWS)
    for _ in range(limits.ZIP_NESTING + 1):
        files = {"set.zip": forms.zipped(files)}
    with pytest.raises(SeeduiError, match="nested past the limit"):
        load_items(save(tmp_path, files))


def test_blank_cells_in_a_sheets_last_column_are_not_read(tmp_path, monkeypatch):
    def style_last_column(sheet):
        for row in range(1, 7):
            sheet[f"XFD{row}"].number_format = "0.0"

    read, text = [], workbook._text
    monkeypatch.setattr(workbook, "_text", lambda cell: read.append(cell) or text(cell))
    path = save(tmp_path, forms.own_files("q.xlsx", forms.workbook(ROWS, style_last_column)))
    assert forms.as_rows(load_items(path)) == ROWS
    assert len(read) < 100
    path.write_bytes(forms.workbook(ROWS, lambda sheet: sheet.cell(3, 16384, "far")))
    with pytest.raises(SeeduiError, match="limit of 2,000 columns"):
        load_items(path)
