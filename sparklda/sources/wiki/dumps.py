"""Read MediaWiki dumps. The runner cuts them at each </page>, and tasks clean the pages."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

import sparklda
from sparklda import schemas
from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import (
    CHUNKS,
    PATH,
    Columns,
    NewScratch,
    Order,
    Rows,
    Runner,
    columns_of,
    pickles,
    unpickled,
)
from sparklda.sources.archives import Condition, bzip2_condition, gzip_condition
from sparklda.sources.chunks import chunks_of, cut_off
from sparklda.sources.formats import InputFile
from sparklda.sources.records import REASON, VERSION, Records
from sparklda.sources.wiki.mediawiki import DUMP_END, PAGE_END, Header, parse_header, parse_page
from sparklda.sources.zips import on_disk
from sparklda.store.manifest import fingerprint
from sparklda.text.languages import Language, language_code, require_spaces
from sparklda.text.wikitext import Site

REPORTED_TEMPLATES = 50
# About a second's work.
_MOST_BYTES_CHECKED_FIRST = 2**28

_PAGE = ["id", "title", "text", "url", "version", "reason", "revision"]
# A row is a page, with the hash of its source, or a tally: the end of a file, or a dropped template.
_ROWS = pa.schema(
    {
        **dict.fromkeys(
            ["id", "title", "text", "url", "version", "reason", "source", "tally", "name"], pa.string()
        ),
        **dict.fromkeys(["revision", "count"], pa.int64()),
    }
)


class Dumps:
    """The files of one wiki. Making one runs the quick checks."""

    def __init__(self, files: Sequence[InputFile], config: InputConfig) -> None:
        self._files, self._config = files, config
        self._header = _common_header(files)
        language = language_code(config.language or self._header.language or "en") or "en"
        require_spaces(Language.of(language))
        self._site = Site(language, self._header.namespaces)
        self._cut_archives: list[InputFile] = []
        # To check large archives first would keep a cluster waiting, so that goes on while it reads them.
        self._unchecked = files
        if config.allow_truncated or sum(file.entry.size for file in files) < _MOST_BYTES_CHECKED_FIRST:
            self._cut_archives, self._unchecked = (
                [file for file in files if _is_cut_archive(file, config)],
                [],
            )

    def read(self, runner: Runner, scratch: NewScratch, earlier: Folder | None) -> Records:
        """A page whose source is among the `earlier` pages is not cleaned again."""
        site = self._site
        cleaner = fingerprint(sparklda.__version__, site.language, asdict(self._header))
        chunks = self._chunks(runner, scratch).map(
            partial(_with_source, cleaner), schemas.extended(CHUNKS, source=pa.string())
        )
        if earlier:
            known = runner.read(earlier, _ROWS).where("tally", None).select("source", *_PAGE)
            chunks = chunks.join(known.map_groups("source", _one_of_each, known.schema), "source", "left")
        rows = chunks.map(partial(_parse_chunks, self._header, site), _ROWS, in_python=True)
        checking = ThreadPoolExecutor(1)
        try:
            checks = checking.map(partial(_is_cut_archive, config=self._config), self._unchecked)
            rows = rows.hold(scratch)
            list(checks)
        finally:
            checking.shutdown(wait=False, cancel_futures=True)
        tallies = _tallies(rows, len(self._files))
        for file in self._files:
            if file.path not in tallies["end"]:
                if not self._config.allow_truncated:
                    raise cut_off(file)
                log.warning("%s is cut off; taking its whole pages", file.path)
        working = {REASON: "reason", VERSION: "version"}
        return Records(
            rows.where("tally", None).select("id", "title", "text", "url", "revision", **working),
            language=site.language,
            dropped_templates=dict(tallies["template"].most_common(REPORTED_TEMPLATES)),
            pages=rows,
            reused_pages=tallies["reused"].total(),
        )

    def _chunks(self, runner: Runner, scratch: NewScratch) -> Rows:
        """Spark's reader knows neither xz nor zip, and needs a native library for Zstandard."""
        odd = [
            file
            for file in self._files
            if file.compression in ("xz", "zst") or on_disk(file.path) != file.path
        ]
        if remote := next((file for file in odd if not file.is_local), None):
            raise InputError(
                f"{remote.path}: a remote dump must be plain, gzip or bzip2; repack it with bzip2"
            )
        usual, may_end_early = [file for file in self._files if file not in odd], self._config.allow_truncated

        def cut(listed: pa.RecordBatch) -> Iterator[Columns]:
            for file in unpickled(listed):
                yield from chunks_of(file, PAGE_END, may_end_early=may_end_early)

        tables = [runner.split_files(usual, PAGE_END, self._cut_archives, scratch)] if usual else []
        tables += [runner.rows(pickles(odd), spread=True).map(cut, CHUNKS).hold(scratch)] if odd else []
        return reduce(lambda first, second: first.union(second), tables)


def _common_header(files: Sequence[InputFile]) -> Header:
    first, *others = (parse_header(file.head(), file.path) for file in files)
    for file, header in zip(files[1:], others, strict=True):
        if (header.host, header.language) != (first.host, first.language):
            raise InputError(
                f"{files[0].path} and {file.path} are from different wikis, whose page ids would collide; "
                "give each its own workspace"
            )
    return first


def _is_cut_archive(file: InputFile, config: InputConfig) -> bool:
    """Raises for damage, and for a cut that the user has not allowed."""
    if file.compression == "bz2":
        check = bzip2_condition
    elif file.compression == "gz" and config.allow_truncated:
        check = gzip_condition
    else:
        return False
    with file.files.open(file.path) as stream:
        found = check(stream)
    if found is Condition.DAMAGED:
        raise InputError(f"{file.path} is a damaged archive: its checksum does not match; fetch it again")
    if found is Condition.CUT_OFF and not config.allow_truncated:
        raise cut_off(file)
    return found is Condition.CUT_OFF


def _with_source(cleaner: str, batch: pa.RecordBatch) -> Columns:
    digests = (hashlib.md5(chunk.as_buffer(), usedforsecurity=False) for chunk in batch["chunk"])
    return columns_of(batch) | {"source": [cleaner + digest.hexdigest() for digest in digests]}


def _one_of_each(pages: pa.RecordBatch) -> Columns:
    return pages.take(pc.index_in(pages["source"].unique(), pages["source"]))


def _parse_chunks(header: Header, site: Site, batch: pa.RecordBatch) -> Columns:
    dropped: Counter[str] = Counter()
    rows: list[dict[str, Any]] = []
    reused = 0
    for chunk in batch.to_pylist():
        if chunk.get("version") is not None:
            rows.append(chunk)
            reused += 1
        elif page := parse_page(chunk["chunk"], header, site, dropped):
            rows.append(vars(page) | {"source": chunk["source"]})
        if DUMP_END in chunk["chunk"].rpartition(b"<page")[2]:
            rows.append({"tally": "end", "name": chunk[PATH], "count": 1})
    rows += [{"tally": "template", "name": name, "count": count} for name, count in dropped.items()]
    return pa.RecordBatch.from_pylist([*rows, {"tally": "reused", "name": "", "count": reused}], _ROWS)


def _tallies(rows: Rows, n_files: int) -> dict[str, Counter[str]]:
    tallies: dict[str, Counter[str]] = {"end": Counter(), "reused": Counter(), "template": Counter()}
    totals = rows.where("tally", *tallies).aggregate(["name", "tally"], {"count": "sum"})
    # Templates sort last, so only they are cut short.
    order: Order = [("tally", "ascending"), ("count", "descending"), ("name", "ascending")]
    for row in totals.top(n_files + 1 + REPORTED_TEMPLATES, order).to_pylist():
        tallies[row["tally"]][row["name"]] = row["count"]
    return tallies
