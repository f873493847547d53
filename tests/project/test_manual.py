import re
import shlex
import tomllib

import pytest

from sparklda.cli.arguments import parse_arguments
from sparklda.config import load_config
from sparklda.config.study import load_study
from tests.manual import ROOT, examples

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]


def test_every_command_in_the_manual_is_accepted(monkeypatch):
    monkeypatch.chdir(ROOT)
    scripts = "".join(script for page in PAGES for script in examples(page, "sh")).replace("\\\n", "")
    commands = re.findall(r"^sparklda ([^>|\n]*)", scripts, re.MULTILINE)
    used = {parse_arguments(shlex.split(command, comments=True))[0].command for command in commands}
    assert used >= {
        "train",
        "topics",
        "export",
        "infer",
        "study",
        "compare",
        "refresh",
        "download",
        "evaluate",
    }


def test_every_settings_file_in_the_manual_is_accepted():
    for page in ("docs/commands.md", "docs/study.md"):
        (settings,) = map(tomllib.loads, examples(page, "toml"))
        assert (
            load_study(settings, {}, [])[0].trials
            if "grid" in settings
            else load_config(settings).model.topics == 100
        )


def test_the_readmes_python_is_the_example_that_the_api_tests_run():
    assert examples("README.md", "python") == examples("docs/python.md", "python")[:1]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        target = ((ROOT / page).parent / path if path else ROOT / page).read_text("utf-8", "replace")
        headings = [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-")
            for each in re.findall(r"^#+ (.*)", target, re.MULTILINE)
        ]
        assert not anchor or anchor in headings
