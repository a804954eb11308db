import re
import tomllib
from importlib.metadata import version

from scripts.write_commands import reference
from seedui.web.router import ROUTES
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_requirements_equal_the_projects_dependencies():
    assert (
        read("requirements.txt").splitlines()
        == tomllib.loads(read("pyproject.toml"))["project"]["dependencies"]
    )


def test_the_space_runs_the_gradio_that_is_tested():
    assert f"\nsdk_version: {version('gradio')}\n" in read("README.md").split("---")[1]


def test_command_reference_is_up_to_date():
    assert read("docs/commands.md") == reference(), "run scripts/write_commands.py"


def test_every_route_is_documented():
    assert [path for _, path in ROUTES if path not in read("docs/public.md")] == []


def test_links_between_pages_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", read(page)):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []
