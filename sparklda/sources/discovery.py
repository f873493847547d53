"""From the files, folders and patterns that a user names to the files to read."""

import hashlib
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from io import BufferedReader
from typing import cast
from zipfile import BadZipFile

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.files.systems import Entry, Files
from sparklda.lda.kernels.threads import side_by_side
from sparklda.progress import log
from sparklda.sources.chunks import damaged
from sparklda.sources.companions import has_only_archives, without_companions
from sparklda.sources.formats import (
    DOCUMENTS,
    Format,
    InputFile,
    claims_to_be_data,
    identify,
    refusal,
)
from sparklda.sources.table_formats import STREAM_LOG, LiveTable, committed, live_table, require_plain_folder
from sparklda.sources.zips import ZipFolders
from sparklda.store.manifest import MARKER
from sparklda.store.workspace import is_workspace

Locate = Callable[[str], Folder]

# What Wikimedia, Spark, Hugging Face and desktops leave beside the data.
_COMPANION = re.compile(
    r"""
      .*multistream-index.* | .*-index\.txt\.(bz2|gz) | .*(md5|sha\d+)sums?(\.\w+)?
    | .*\.(md5|sha\d+|crc|asc|sig) | dump(status|runinfo|specialfiles)\.\w+ | .*-rss\.xml
    | dataset_infos?\.json | _success | _(common_)?metadata | _(manifest|files)\.json
    | _(started|committed)_\d+ | \._.* | \..*\.sparklda\.json | \.ds_store
    | ~\$.* | \.git\w+ | thumbs\.db | desktop\.ini
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What Hive, Hadoop, Flink, Flume, rsync and browsers call a file or a folder until it is whole.
_UNFINISHED = re.compile(
    r"\..+ | _(task_)?tmp(\..*)? | _temporary.* | __magic.* | .*\.(_COPYING_|inprogress|tmp|crdownload|part)",
    re.VERBOSE,
)
# A folder, unless it is a partition's, or a part of a table.
_SET_ASIDE = re.compile(r"(^|/)_([^/=]*/|part-\d[^/]*$|[^/]*\.parquet$)")
# A whole Wikipedia comes in dozens of large files.
_HASHING_THREADS, _BYTES_WORTH_THREADS = 8, 2**24


def discover(inputs: Sequence[str], config: InputConfig, locate: Locate) -> list[InputFile]:
    """Each file once, in the order of their paths."""
    found: dict[str, InputFile] = {}
    for name in inputs:
        given = locate(name)
        # A shell's pattern names these too.
        if len(inputs) > 1 and _UNFINISHED.fullmatch(given.name):
            log.info("passing over %s: it is still being written", given.path)
            continue
        table = live_table(given)
        for file in [table] if table else committed(_files_of(name, given, config)):
            found.setdefault(file.path, replace(file, given=given.path))
    if all(file.format is Format.UNKNOWN for file in found.values()):
        raise InputError(f"no articles in {', '.join(inputs)}: it holds no dump, table or document")
    return _with_distinct_labels([found[path] for path in sorted(found)])


def _files_of(name: str, given: Folder, config: InputConfig) -> list[InputFile]:
    is_zip = given.is_local and given.path.lower().endswith(".zip")
    files, path = ZipFolders() if is_zip else given.files, given.path
    entry = files.find(path)
    if entry and not entry.is_folder:
        if _COMPANION.fullmatch(entry.name):
            log.info("passing over %s: an index or checksum file", path)
            return []
        file = identify(files, entry, entry.name, has_columns=config.text_column is not None)
        if file.format is Format.UNKNOWN:
            raise refusal(file)
        return [file]
    matches = [entry] if entry else files.glob(path)
    if not matches:
        raise InputError(f"{name} does not exist; check the path")
    root = path if entry else re.split(r"[*?[{]", path)[0].rpartition("/")[0]
    labelled = {each.path.removeprefix(f"{root}/"): each for match in matches for each in _walk(files, match)}
    found = _identified(files, labelled)
    for file in found:
        if file.format is Format.UNKNOWN and claims_to_be_data(file.entry.name):
            raise refusal(file)
    if not isinstance(files, ZipFolders) and has_only_archives(found):
        return _files_of(name, Folder(ZipFolders(), path), config)
    return without_companions(found, config)


def _identified(files: Files, labelled: dict[str, Entry]) -> list[InputFile]:
    """Beside tables, Spark passes over what starts with _. Among documents, `_posts` is a folder as any."""

    def identified(labels: Iterable[str]) -> list[InputFile]:
        return [identify(files, labelled[label], label, has_columns=False) for label in labels]

    unfinished = {label for label in labelled if any(map(_UNFINISHED.fullmatch, label.split("/")))}
    aside = {label for label in labelled if _SET_ASIDE.search(label)} - unfinished
    found = identified(label for label in labelled if label not in unfinished and label not in aside)
    if all(file.format in DOCUMENTS for file in found):
        found, aside = found + identified(sorted(aside)), set()
    if passed := sorted(unfinished | aside):
        log.info("passing over %d hidden or unfinished files, such as %s", len(passed), passed[0])
    return found


def _walk(files: Files, entry: Entry, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    """`above` has the real paths of the folders that lead to the entry."""
    real_path = os.path.realpath(entry.path) if entry.is_link or entry.is_folder else entry.path
    if entry.is_link and (real_path in above or not os.path.exists(entry.path)):
        raise InputError(f"{entry.path} is a link that leads in a loop, or nowhere; remove it")
    if not entry.is_folder:
        if not _COMPANION.fullmatch(entry.name):
            yield entry
        return
    children = files.children(entry.path)
    # A workspace inside its own input folder must not be read back.
    if any(child.name == MARKER for child in children) and is_workspace(Folder(files, entry.path)):
        return
    require_plain_folder(Folder(files, entry.path), {child.name for child in children})
    for child in children:
        if not (child.is_folder and child.name.startswith((".", "_temporary", "__MACOSX", STREAM_LOG))):
            yield from _walk(files, child, (*above, real_path))


def _with_distinct_labels(files: list[InputFile]) -> list[InputFile]:
    """Labels become ids, so those that collide take in their parent folders until they differ."""
    while True:
        uses = Counter(file.label for file in files)
        if len(uses) == len(files):
            return files
        files = [
            file if uses[file.label] == 1 else replace(file, label=_longer_label(file)) for file in files
        ]


def _longer_label(file: InputFile) -> str:
    return "/".join(file.path.split("/")[-file.label.count("/") - 2 :])


def checksums(files: Sequence[InputFile], known: dict[str, str]) -> dict[str, str]:
    """A checksum for each file's stamp: its path, size and times. A file with a known stamp is not read.

    Reading a remote file through the driver would take as long as the job, so there the stamp has to do.
    """

    def stamped(file: InputFile) -> tuple[str, str]:
        stamp = f"{file.path} {file.entry.size} {file.entry.modified_ns}"
        if isinstance(file, LiveTable):
            return stamp, file.version
        if file.is_local:
            stamp += f"+{file.entry.changed_ns}"
        return stamp, known.get(stamp) or (_sha256(file) if file.is_local else stamp)

    is_large = sum(file.entry.size for file in files) > _BYTES_WORTH_THREADS * len(files)
    return dict(side_by_side(stamped, files, _HASHING_THREADS if is_large else 1))


def _sha256(file: InputFile) -> str:
    try:
        with file.files.open(file.path) as stream:
            return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()[:32]
    except (zlib.error, BadZipFile) as error:
        raise damaged(file) from error
