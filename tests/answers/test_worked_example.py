"""The example of docs/tutorial.md, on real speeches."""

import re

from tests.manual import examples, notebook_code, run_notebook


def test_the_notebook_finds_that_immigration_has_grown():
    names = run_notebook("answers")
    assert "Immigration" in set(names["growing"].name)
    assert names["found"].text.str.contains("immigra|border", case=False).all()
    assert "laughter" not in names["model"].vocabulary


def test_the_manual_has_the_notebooks_statements():
    example = "".join(examples("docs/tutorial.md", "python"))

    def statements(code):
        lines = (re.sub(r"^print\((.*)\)$", r"\1", line) for line in code.splitlines())
        aside = ("#", "import ", "paragraphs.to_csv")
        return [line for line in lines if line not in ("", "model") and not line.startswith(aside)]

    assert statements(example) == statements("\n".join(notebook_code("answers")))
