"""Put a dump in DIR/WIKI/DATE. That folder appears only when every part has its published checksum."""

import tempfile
from pathlib import Path

from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.sources.wiki.mirror import Dump, Mirror, Part
from sparklda.store.downloads import PARTIAL, downloaded, record_download
from sparklda.store.lease import Lease
from sparklda.store.manifest import fingerprint
from sparklda.store.publishing import not_ours


def download(mirror: Mirror, dump: Dump, into: Folder) -> Folder:
    target, partial = into / dump.wiki / dump.snapshot, into / PARTIAL / dump.wiki / dump.snapshot
    with Lease(into / PARTIAL / "_leases"):
        own = downloaded(into, dump.wiki, dump.snapshot)
        missing = [part for part in dump.parts if not _is_whole(part, target / part.name, part.name in own)]
        if not missing:
            log.info("%s: up to date", target.path)
            return target
        for part in missing:
            if (target / part.name).exists() and part.name not in own:
                raise not_ours(target / part.name)
        for part in missing:
            _fetch(mirror, part, partial)
        record_download(into, dump.wiki, dump.snapshot, [part.name for part in missing])
        if not target.exists():
            into.files.move(partial.path, target.path)
        else:
            for part in missing:
                into.files.move((partial / part.name).path, (target / part.name).path)
            into.files.delete_if_empty(partial.path)
    return target


def _is_whole(part: Part, file: Folder, is_own: bool) -> bool:
    """A remote file is slow to read, and one of our own was checked before it was put there."""
    return file.exists() and ((is_own and not file.is_local) or part.matches(file))


def _fetch(mirror: Mirror, part: Part, partial: Folder) -> None:
    """Only a local file can be appended to. A remote folder gets each part when it is whole."""
    local = Path(
        partial.path if partial.is_local else f"{tempfile.gettempdir()}/sparklda-{fingerprint(partial.path)}"
    )
    local.mkdir(parents=True, exist_ok=True)
    if partial.is_local:
        mirror.fetch(part, local / part.name)
    elif not (partial / part.name).exists():
        mirror.fetch(part, local / part.name)
        partial.files.put(str(local / part.name), (partial.parent / "part").path)
        partial.files.move((partial.parent / "part").path, (partial / part.name).path)
        (local / part.name).unlink()
