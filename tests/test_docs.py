import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from precedent.cli import main
from precedent.cli.reference import reference
from precedent.descriptors import KINDS
from tests.support import heads
from tests.support.commands import run

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            assert anchor in [
                each.lower().replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", target.read_text())
            ]


def examples(page):
    """The arguments of each command that a page shows."""
    return [
        shlex.split(each, comments=True)
        for each in re.findall(r"(?m)^ {4,}(?:\w+='.*' )?precedent (.*)", page.read_text().replace("\\\n", ""))
    ]


@pytest.mark.parametrize("page", [each for each in PAGES if each.name != "commands.md"], ids=lambda page: page.name)
def test_each_example_is_a_command_with_such_options(page):
    for arguments in examples(page):
        command = main
        while isinstance(command, click.Group) and arguments:
            command = command.get_command(None, arguments.pop(0))
        _, left_over, _ = command.make_parser(click.Context(command)).parse_args(arguments)
        assert left_over == []


@pytest.mark.parametrize("name", ["README.md", "docs/getting-started.md"])
def test_a_newcomer_can_follow_the_page(name, photographs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(photographs, "scans")
    for ending in (".ply", ".mrk.json"):
        Path(f"scans/sagittal-0{ending}").rename(f"scans/head-017{ending}")
    rows = [
        f"{each.name}\t{each.name.split('-')[0].replace('head', 'sagittal')}\t6" for each in Path("scans").glob("*.ply")
    ]
    Path("operations.xlsx").write_text(
        "\n".join(["file\tdiagnosis\tage_months", *rows])
    )  # A sheet is known by its content.
    heads.save_series(heads.ct("sagittal", 1).volume, Path("new-patient"))
    said = [run(*each).stdout for each in examples(ROOT / name) if each != ["serve"]]
    assert any("1. similarity" in each for each in said)
    assert list(Path("pictures").glob("*.png"))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_measurement_and_facet_is_explained(kind):
    page = (ROOT / f"docs/{kind.name}.md").read_text()
    names = [each.name.removeprefix(f"{each.part}_".lower()) for each in kind.measures]
    assert [name for name in (*names, *(each.name for each in kind.facets)) if f"`{name}`" not in page] == []


def test_the_python_example_runs(photographs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").symlink_to(photographs)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/programming.md").read_text(), re.DOTALL)
    exec(example)
    assert "sagittal" in capsys.readouterr().out
    assert (tmp_path / "precedents.png").exists()
