import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions, version

from scripts.docs.write_commands import reference
from seedui import load_items
from seedui.web.router import ROUTES
from tests.support import ROOT, png

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_requirements_equal_the_projects_dependencies():
    assert (
        read("requirements.txt").splitlines()
        == tomllib.loads(read("pyproject.toml"))["project"]["dependencies"]
    )


def test_what_users_run_imports_only_what_a_plain_install_has():
    declared = {re.match(r"[\w-]+", line)[0] for line in read("requirements.txt").splitlines()}
    # `compression` is in the standard library from Python 3.14, and is imported only there.
    allowed = {"seedui", "compression", *sys.stdlib_module_names}
    allowed |= {
        name for name, owners in packages_distributions().items() if declared & set(map(str.lower, owners))
    }
    imported = set()
    for path in [ROOT / "app.py", ROOT / "scripts/simulate_annotators.py", *(ROOT / "seedui").rglob("*.py")]:
        for node in ast.walk(ast.parse(read(path))):
            if isinstance(node, ast.Import):
                imported |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert {name.split(".")[0] for name in imported} - allowed == set()


def test_the_space_runs_the_gradio_that_is_tested():
    assert f"\nsdk_version: {version('gradio')}\n" in read("README.md").split("---")[1]


def test_command_reference_is_up_to_date():
    assert read("docs/commands.md") == reference(), "run scripts/docs/write_commands.py"


def test_every_route_is_documented():
    assert [path for _, path in ROUTES if path not in read("docs/public.md")] == []


def test_links_between_pages_lead_somewhere_and_the_readme_lists_every_page():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", read(page)):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []


def anchors(page):
    """As GitHub makes them from headings. A line of code that starts with # is no heading."""
    prose = re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_anchors_in_links_lead_to_headings():
    broken = [
        f"{page.name} links to {target}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", read(page))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name.lstrip("_")
        for path in (ROOT / "seedui").rglob("*.py")
        for node in ast.parse(read(path)).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_tutorials_spreadsheet_opens(tmp_path):
    header, _, *rows = re.findall(r"^\|(.*)\|$", read("docs/tutorial.md"), flags=re.MULTILINE)
    lines = [",".join(cell.strip() for cell in row.split("|")) for row in (header, *rows)]
    (tmp_path / "questions.csv").write_text("\n".join(lines), encoding="utf-8")
    for n, name in enumerate(("sales.png", "harbour.png")):
        (tmp_path / name).write_bytes(png(n))
    found = [(item.scorer, item.key, item.subset) for item in load_items(tmp_path / "questions.csv")]
    assert found == [("choice", "B", "chart"), ("number", "4", "map")]
