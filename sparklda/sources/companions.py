"""Files that lie beside a folder's data, and are not data themselves."""

import io
import re
from dataclasses import replace
from posixpath import dirname

from sparklda.config import InputConfig
from sparklda.sources.formats import DOCUMENTS, PLAIN_DOCUMENTS, Format, InputFile
from sparklda.sources.readers import rows_of
from sparklda.sources.tables.columns import MissingColumnError
from sparklda.sources.tables.spreadsheets import has_table
from sparklda.sources.text_file import TextFile

# Hugging Face's records of a saved data set, and the results of its earlier steps.
_BESIDE_ARROW = re.compile(r"state\.json|dataset_dict\.json|cache-[0-9a-f]+.*\.arrow")
_NOTICE = re.compile(r"(readme|licen[cs]e|notice|citation)(\.\w+)?", re.IGNORECASE)
_MOST_FETCHED_BYTES = 2**26


def without_companions(found: list[InputFile], config: InputConfig) -> list[InputFile]:
    """Those that might be taken for data are kept as UNKNOWN, so that they are recorded as skipped."""
    if any(file.format is Format.ARROW for file in found):
        found = [file for file in found if not _BESIDE_ARROW.fullmatch(file.entry.name)]
    if any(file.format not in (Format.SPREADSHEET, Format.UNKNOWN) for file in found):
        found = [_unread(file) if _is_other_workbook(file, config) else file for file in found]
    if not (folders := {dirname(file.path) for file in found if file.format not in DOCUMENTS}):
        return found
    above = {folder[:end] for folder in folders for end, character in enumerate(folder) if character == "/"}

    def is_about_the_data(file: InputFile) -> bool:
        if file.format is Format.JSON and dirname(file.path) in above:
            return _lacks_text(file, config)  # As a chat's lists of channels and of users do.
        return file.format in DOCUMENTS and file.format not in PLAIN_DOCUMENTS

    # Beside tables or dumps, a README is about the data. A table with such a name is data.
    return [
        _unread(file) if is_about_the_data(file) else file
        for file in found
        if not (file.format in DOCUMENTS and _NOTICE.fullmatch(file.entry.name))
    ]


def has_only_archives(found: list[InputFile]) -> bool:
    """Beside other data a .zip file is a copy or a backup, so only then is it opened unasked."""
    unread = all(file.format is Format.UNKNOWN or _NOTICE.fullmatch(file.entry.name) for file in found)
    return unread and any(file.is_local and file.path.lower().endswith(".zip") for file in found)


def _unread(file: InputFile) -> InputFile:
    return replace(file, format=Format.UNKNOWN)


def _is_other_workbook(file: InputFile, config: InputConfig) -> bool:
    """Beside other data, a workbook without the text column is a code book or the like."""
    if file.format is not Format.SPREADSHEET:
        return False
    with file.files.open(file.path) as stream:
        return not has_table(io.BytesIO(stream.read()), file.path, config)


def _lacks_text(file: InputFile, config: InputConfig) -> bool:
    content = TextFile.of(file, config.encoding)
    if not file.is_local:
        if file.entry.size > _MOST_FETCHED_BYTES:
            return False
        with file.files.open(file.path) as stream:
            content = replace(content, content=stream.read())
    try:
        next((row for row in rows_of(content, config) if row.get("text") is not None), None)
    except MissingColumnError:
        return True
    return False
