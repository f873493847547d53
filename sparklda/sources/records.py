"""The one shape that every input format is read into."""

from dataclasses import dataclass, field
from enum import StrEnum

import pyarrow as pa

from sparklda import schemas
from sparklda.rows import Rows

# Working columns, named so that they cannot meet a user's own.
REASON = "sparklda_reason"
# Orders the copies of a wiki page. It is null outside wikis, where two texts under one id are a mistake.
VERSION = "sparklda_version"
# Rises with a record's place in the input. The pages of a dump have none.
POSITION = "sparklda_position"
# The text as it came, where cleaning changed it.
CELL = "sparklda_cell"
# Other cells as they came, where the stored ones differ. See tables/given.py.
GIVEN = "sparklda_given"
# The id of the text that a reader has split a record from.
SOURCE = "sparklda_source"
# These are stored with the articles, and are not the user's.
INTERNAL = (POSITION, CELL, GIVEN)
# The user's own columns follow these. `revision` takes the type that they gave it.
RECORD = schemas.extended(
    schemas.ARTICLES,
    revision=pa.int64(),
    **{
        REASON: pa.string(),
        VERSION: pa.string(),
        POSITION: pa.int64(),
        CELL: pa.string(),
        GIVEN: pa.string(),
    },
)

# A record without an id gets this many hexadecimal digits of the SHA-256 of its text.
MADE_ID_DIGITS = 16


class Reason(StrEnum):
    """Why a record is not an article."""

    REDIRECT = "redirect"
    DISAMBIGUATION = "disambiguation"
    OTHER_NAMESPACE = "other_namespace"
    NOT_WIKITEXT = "not_wikitext"
    DELETED_TEXT = "deleted_text"
    EMPTY = "empty"
    NO_PROSE = "no_prose"
    TOO_LARGE = "too_large"
    MALFORMED = "malformed"
    CUT_OFF = "cut_off"
    UNSUPPORTED_FILE = "unsupported_file"
    SCANNED = "scanned"
    ENCRYPTED = "encrypted"
    FOOTER = "footer"
    OLD_REVISION = "old_revision"
    DUPLICATE = "duplicate"
    OTHER_LANGUAGE = "other_language"
    TOO_SHORT = "too_short"
    NOT_SAMPLED = "not_sampled"


# In REASON, for a record that is an article.
KEPT = "kept"
WITHOUT_TEXT = tuple(reason.value for reason in (Reason.EMPTY, Reason.NO_PROSE, Reason.DELETED_TEXT))


@dataclass(frozen=True)
class Records:
    """Rows under the names of a record's columns. `reading` adds those of RECORD that a source lacks.

    `names` has, in the user's order, what their tables call each column, and `forms` how a CSV wrote it.
    `language` is the one that a dump states, and `language_counts` what the text itself suggests.
    `headings` has, by the user's name, a header's cell that is not that name, such as an empty one.
    `types` has an empty column of each type as the user gave it, before it was made fit to store.
    `source_column` has the id of the text that each was split from.
    `pages` holds every page of the dumps as cleaned, `reused_pages` of them taken from an earlier run.
    """

    rows: Rows
    names: dict[str, str] = field(default_factory=dict)
    forms: dict[str, str] = field(default_factory=dict)
    language: str | None = None
    language_counts: dict[str, int] = field(default_factory=dict)
    has_language_column: bool = False
    headings: dict[str, str] = field(default_factory=dict)
    types: dict[str, pa.Array] = field(default_factory=dict)
    source_column: str | None = None
    dropped_templates: dict[str, int] = field(default_factory=dict)
    pages: Rows | None = None
    reused_pages: int = 0


def first_position(file_number: int) -> int:
    """A file has room for a terabyte, or as many rows."""
    return file_number << 40
