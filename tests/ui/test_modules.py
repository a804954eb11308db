import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markupsafe import Markup

from seedui.locales import Catalogue, catalogue
from seedui.study.assignment.sampling import QUARTERS
from seedui.ui.modules import module_script
from seedui.ui.render import FOLDER, render, translator


@pytest.mark.skipif(not shutil.which("node"), reason="the JavaScript unit tests need Node 18.13 or later")
def test_the_javascript_unit_tests_pass():
    files = sorted(Path(__file__).parent.glob("*.test.js"))
    assert files
    run = subprocess.run(["node", "--test", *files], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("entry", ["study-main.js", "gradio-main.js"])
def test_a_pages_script_holds_every_module_that_it_imports(entry):
    script = str(module_script(entry, catalogue()))
    imported = set(re.findall(r'\\nimport [^"]*"([^"]+)\\"', script))
    assert "seedui:item/view.js" in imported
    assert [name for name in imported if f'"{name.removeprefix("seedui:")}": ' not in script] == []


def test_a_catalogues_text_stays_text():
    words = Catalogue({"line": "</script> {plain} {key} {key.__class__} {"})
    shown = translator(words)("line", plain="<b>", key=Markup("<kbd>"))
    assert shown == "&lt;/script&gt; &lt;b&gt; <kbd> {key.__class__} {"
    assert "</script" not in module_script("study-main.js", words)


def test_the_study_pages_markup_has_no_words_but_the_catalogues():
    credit = {"title": "1", "url": "", "authors": "", "licence": ""}
    page = render(
        "answer/study_page.html",
        t=lambda key, **values: "0",
        title="",
        dataset={"credit": credit},
        subsets=("1", "2"),
        in_study=True,
        is_trial=False,
        ask_host_to_scroll="",
        style="",
        script="",
    )
    page = re.sub(r"<script>.*?</script>", "", page, flags=re.DOTALL)
    shown = re.findall(r">([^<]+)<", page) + re.findall(r'(?:aria-label|title|alt)="([^"]*)"', page)
    assert [text for text in shown if re.search("[A-Za-z]", text)] == []


def test_every_message_is_used():
    files = [*FOLDER.glob("widget/**/*.js"), *FOLDER.glob("*/*.html")]
    quoted = set(re.findall(r"""["']([\w.]+)["']""", "".join(each.read_text("utf-8") for each in files)))
    # Python names its keys in full, and its other strings would pass for screens.
    python = "".join(each.read_text("utf-8") for each in FOLDER.parent.rglob("*.py"))
    quoted |= set(re.findall(r'(?:(?:Message|words|\))\(| else )"(\w+\.\w+)"', python))
    quoted |= {f"check.{quarter}" for quarter in QUARTERS}
    # A screen's and a problem's keys are put together from its name.
    names = {key: re.sub(r"^problem\.|\.(title|text)$", "", key) for key in catalogue().messages}
    assert [key for key, name in names.items() if not {key, name} & quoted] == []
