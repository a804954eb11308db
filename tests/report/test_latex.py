import re
import shutil
import subprocess
import zlib
from dataclasses import replace

import pytest

from seedui.analysis.summary import summarise
from seedui.report.formats import Format, render, render_main_table
from seedui.report.formats.figures import write_figures
from seedui.report.sections import document
from seedui.store import Store
from tests.report.grouped import grouped_study
from tests.report.studies import MODELS, answer, whole_study
from tests.support import make_dataset

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and Poppler"
)

SUBSETS = (
    *("chart", "map", "web", "scientific reasoning", "geometry", "OCR", "instance_localization"),
    *("math word problem", "table", "diagram", "commonsense", "fine-grained perception"),
)
NAMES = (
    *("Qwen/Qwen2.5-VL-72B-Instruct", "gpt-4o-2024-08-06", "claude-3-5-sonnet (no image)"),
    *(f"InternVL2_5-{size}B" for size in range(1, 12)),
    "AModelWhoseNameHasNoPlaceAtWhichToBreakIt",
    *("llava-1.5-7b", "llava-1.5-13b"),
)
PAPER = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\sloppy"


def sized_report(folder, models, subsets):
    """Twelve simulated people's answers, and models from perfect to poor. The largest has 63 subtypes."""
    made, subtypes = make_dataset(378), 63 if (models, subsets) == (15, 12) else 4
    items = [
        replace(item, subset=SUBSETS[n // 3 % subsets], subtype=f"a kind of diagram {n // 6 % subtypes}")
        for n, item in enumerate(made)
    ]
    with Store(folder / "state", replace(made, items=tuple(items))) as store:
        for n in range(12):
            answer(store, f"p{n}", items[n % 4 :: 4], 0.72 + n / 90, details={"simulated": True})
        setup = {"model": "m", "prompt": "evalscope", "settings": {"temperature": 0.0}}
        for n, name in enumerate(NAMES[:models]):
            answer(store, name, items, 1 - 0.7 * n / models, kind="model", details=setup)
        return summarise(store.snapshot())


def compiled(folder, name, source):
    """The log, and the text of each page."""
    (folder / f"{name}.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", f"{name}.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", f"{name}.pdf", "-"], cwd=folder, encoding="utf-8")
    return run.stdout.decode(errors="replace"), [" ".join(page.split()) for page in text.split("\f")[:-1]]


def smallest_type(pdf):
    """In the PDF's points: the least size of any font that is set, times the least scale of any box."""
    drawn = b""
    for stream in re.findall(rb"stream\r?\n(x.*?)endstream", pdf.read_bytes(), re.DOTALL):
        drawn += zlib.decompressobj().decompress(stream)
    sizes = [float(size) for size in re.findall(rb"/F\d+ ([\d.]+) Tf", drawn)]
    scales = re.findall(rb"(?:^|\s)([\d.]+) 0 0 ([\d.]+) [-\d.]+ [-\d.]+ cm", drawn)
    return min(sizes) * min([1, *(float(each) for pair in scales for each in pair)])


def assert_fits_a_paper(folder, body):
    packages = r"\usepackage{longtable,float}" if r"\appendix" in body else ""
    log, pages = compiled(folder, "paper", f"{PAPER}{packages}\\begin{{document}}\n{body}\n\\end{{document}}")
    assert not re.findall(r"Overfull.*|Float too large.*", log)
    assert smallest_type(folder / "paper.pdf") >= 7
    return pages


def body_of(source):
    return source.split(r"\begin{document}")[1].split(r"\end{document}")[0]


def test_the_checks_catch_a_shrunk_table_small_type_and_an_overfull_line(tmp_path):
    for body in (r"\resizebox{20pt}{!}{Shrunk to fit}", r"{\tiny small}", r"\mbox{" + "wide " * 20 + "}"):
        with pytest.raises(AssertionError, match=r">= 7|Overfull"):
            assert_fits_a_paper(tmp_path, body)


@pytest.mark.parametrize(("models", "subsets"), [(3, 3), (15, 3), (3, 12), (15, 12)])
def test_the_report_fits_a_two_column_paper_and_leads_with_one_page(tmp_path, models, subsets):
    report, figures = sized_report(tmp_path, models, subsets), tmp_path / "figures"
    write_figures(document(report).plots, figures)
    source, table = render(report, Format.LATEX, figures), render_main_table(report, Format.LATEX)
    assert_fits_a_paper(tmp_path, f"{table}\n{body_of(source)}")
    assert re.findall(r"\\begin\{(table\*?)\}", table) == ["table" if subsets == 3 else "table*"]

    log, (first, *appendix) = compiled(tmp_path, "report", source)
    assert not re.findall(r"Overfull.*|Float too large.*", log)
    assert "Table 1" in first and "so the model is ahead" in first
    # The largest table leaves no room for the rest.
    if (models, subsets) != (15, 12):
        assert "Figure 1" in first and "Methods" in first
        assert appendix[0].startswith("Appendix") or subsets == 12
    else:
        pages = [page for page in appendix if "a kind of diagram" in page and "Chance" in page]
        assert all(f"diagram {n} " in " ".join(pages) for n in range(63))
        assert sum("By subtype:" in page for page in appendix) == 1


def test_a_table_too_long_for_one_column_takes_both(tmp_path):
    assert_fits_a_paper(tmp_path, render_main_table(sized_report(tmp_path, 17, 3), Format.LATEX))


def test_cohorts_and_arms_fit_too(tmp_path):
    with Store(tmp_path / "state", make_dataset(60)) as store:
        grouped_study(store)
        report = summarise(store.snapshot())
    write_figures(document(report).plots, tmp_path / "figures")
    pages = assert_fits_a_paper(tmp_path, body_of(render(report, Format.LATEX, tmp_path / "figures")))
    assert "expert" in pages[0] and "hinted" in pages[0]


def test_awkward_names_compile_in_the_report_and_in_the_table_alone(tmp_path):
    with Store(tmp_path / "state", make_dataset(120)) as store:
        whole_study(store)
        report, folder = summarise(store.snapshot()), tmp_path / "my figures_1"
    assert {path.suffix for path in write_figures(document(report).plots, folder)} == {".svg", ".pdf"}
    text = " ".join(compiled(tmp_path, "report", render(report, Format.LATEX, folder))[1])
    assert f"{MODELS[0]}: No clear difference" in text and "Median seconds per item" in text
    assert "[U+6A21]" in assert_fits_a_paper(tmp_path, render_main_table(report, Format.LATEX))[0]
    assert_fits_a_paper(tmp_path, body_of(render(report, Format.LATEX)))
