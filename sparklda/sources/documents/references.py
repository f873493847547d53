"""RIS, as bibliographic databases export it, by rispy. It is read as a table with a row for each work."""

from collections.abc import Iterator
from typing import Any

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.documents.document import with_extra
from sparklda.sources.limits import MAX_ROW_CHARACTERS, MAX_ROW_VALUES, lines_of, too_large
from sparklda.sources.tables import sheets
from sparklda.sources.text_file import TextFile

# Each column, and the fields that may fill it.
_COLUMNS = {
    "title": ("title", "primary_title"),
    "abstract": ("abstract", "notes_abstract"),
    "authors": ("authors", "first_authors"),
    "year": ("year", "publication_year"),
    "journal": ("journal_name", "alternate_title3", "secondary_title", "alternate_title2"),
    "keywords": ("keywords",),
    "doi": ("doi",),
    "type": ("type_of_reference",),
}


def read_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    """Unless another column is named, `text` is the title and the abstract."""
    header = [*_COLUMNS, *([] if config.text_column else ["text"])]

    def cells(work: dict[str, Any]) -> sheets.Cells:
        found = (next(filter(None, map(work.get, fields)), "") for fields in _COLUMNS.values())
        title, abstract, authors, year, *rest = (
            "; ".join(each) if isinstance(each, list) else each for each in found
        )
        own = [title, abstract, authors, year.partition("/")[0], *rest, f"{title}\n\n{abstract}".strip()]
        return own[: len(header)]

    yield from sheets.records_of(header, enumerate(map(cells, _works(file))), config, file.path)


def _works(file: TextFile) -> Iterator[dict[str, Any]]:
    """One at a time, so that a file of any size can be read."""
    with with_extra(file):
        import rispy

    lines: list[str] = []
    n_characters = 0
    with file.open() as stream:
        for line in lines_of(stream, file.path):
            lines.append(line.lstrip("\ufeff"))
            if (n_characters := n_characters + len(line)) > MAX_ROW_CHARACTERS or len(lines) > MAX_ROW_VALUES:
                raise too_large(file.path, f"a record of over {MAX_ROW_CHARACTERS:,} characters")
            if line.startswith("ER  -"):
                yield from rispy.loads("".join(lines), enforce_list_tags=False)
                lines, n_characters = [], 0
    if any(line.startswith("TY  -") for line in lines):
        raise InputError(f"{file.path} is cut off: its last record has no ER line; export it again")
