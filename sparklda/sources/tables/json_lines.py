"""JSON as lines, as an array, or indented, and in a tar archive."""

import io
import tarfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TextIO

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.formats import claims_to_be_data, decompressed
from sparklda.sources.limits import Unpacking
from sparklda.sources.tables import nested
from sparklda.sources.tables.columns import NamedRow, folded, missing_column, named_id, record_names
from sparklda.sources.tables.json_stream import json_objects
from sparklda.sources.text_file import TextFile
from sparklda.sources.wiki import json_pages
from sparklda.sources.wiki.extracts import extractor_row, is_extractor_object

_SHOWN_FIELDS = 20
_CHUNK_BYTES = 2**20


def read_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    with file.open_piece() as lines:
        yield from _rows(lines, file, file.path, config)


def read_archive(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    """Wikimedia Enterprise packs its JSON lines so."""
    try:
        with file.open_bytes() as stream:
            content = decompressed(stream, file.compression, file.path)
            with tarfile.open(fileobj=content, mode="r|") as archive:
                for member in filter(_is_data, archive):
                    where = f"{file.path}/{member.name}"
                    if not member.name.endswith((".ndjson", ".jsonl", ".json")):
                        raise InputError(f"{where} is not JSON, which alone is read in an archive; unpack it")
                    lines = file.as_text(
                        io.BufferedReader(Unpacking(archive.extractfile(member), None, where))
                    )
                    yield from _rows(lines, file, where, config)
            while content.read(_CHUNK_BYTES):
                pass  # The checksum comes last.
    except tarfile.TarError as error:
        raise InputError(f"{file.path} is damaged or cut off ({error}); fetch it again") from error


def _is_data(member: tarfile.TarInfo) -> bool:
    return member.isfile() and claims_to_be_data(member.name) and "/._" not in f"/{member.name}"


def _rows(lines: TextIO, file: TextFile, path: str, config: InputConfig) -> Iterator[dict[str, Any]]:
    text_column = config.main_text
    reads_wikitext = config.text_column in (None, json_pages.ENTERPRISE_TEXT, "source_text")

    @lru_cache(maxsize=1000)
    def pairs_for(names: tuple[str, ...]) -> list[tuple[str, str]]:
        # Writers leave out null fields, so one record without its text or id is no mistake.
        absent = [
            name
            for name in (text_column, named_id(config))
            if name and folded(name) not in map(folded, names)
        ]
        return record_names([*names, *absent], config, path)

    objects = json_objects(lines, path, file.stored_bytes)
    first = list(islice(objects, 2))
    objects, is_alone = chain(first, objects), len(first) == 1 and not file.is_piece
    seen: dict[str, None] = {}
    for whole in objects:
        if json_pages.is_index_line(whole):
            yield json_pages.cirrus_row(whole["index"], _next_page(objects, path))
        elif reads_wikitext and json_pages.is_cirrus_page(whole):
            yield json_pages.cirrus_row({}, whole)
        elif reads_wikitext and json_pages.is_enterprise_page(whole) and "text" not in whole:
            yield json_pages.enterprise_row(whole)
        elif is_extractor_object(whole):
            yield extractor_row(whole)
        else:
            for record in nested.records_in(whole, text_column, named_id(config), is_alone=is_alone):
                seen |= dict.fromkeys(record)
                pairs = pairs_for(tuple(record))
                values = {name: record[source] for name, source in pairs if record.get(source) is not None}
                yield NamedRow(values, pairs)
    for role, wanted in (("text", text_column), ("id", named_id(config))):
        if seen and wanted and folded(wanted) not in map(folded, seen):
            paths = list(islice(nested.field_paths(first[0]), _SHOWN_FIELDS))
            raise missing_column(path, role, wanted, paths + [name for name in seen if name not in first[0]])


def _next_page(objects: Iterator[dict[str, Any]], path: str) -> dict[str, Any]:
    page = next(objects, None)
    if page is None:
        raise InputError(f"{path} is cut off: its last index line has no page; fetch it again")
    return page
