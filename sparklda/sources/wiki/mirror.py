"""Ask a Wikimedia dump server what it has, and fetch it: one connection, a User-Agent, and back-off."""

import hashlib
import re
import time
from pathlib import Path
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

import sparklda
from sparklda.config import DownloadConfig
from sparklda.config.dates import is_snapshot, snapshot_date
from sparklda.errors import ConfigError, InputError, SparkldaError
from sparklda.files.folder import Folder
from sparklda.progress import log, transfer

BACKOFF_SECONDS = 2.0

_TRIES, _TIMEOUT_SECONDS, _CHUNK_BYTES = 6, 60, 2**16
_EXPORTS = "other/mediawiki_content_current"
_LEGACY_JOBS = ("articlesmultistreamdump", "articlesdump")
# A name from the server becomes a path.
_FILE_NAME = re.compile(r"[A-Za-z0-9][\w.+-]*")


class Part(NamedTuple):
    name: str
    url: str
    algorithm: str
    checksum: str

    def matches(self, file: Folder) -> bool:
        with file.files.open(file.path) as stream:
            digest = hashlib.file_digest(cast(Any, stream), self.algorithm)
        return digest.hexdigest() == self.checksum.lower()


class Dump(NamedTuple):
    wiki: str
    snapshot: str
    parts: list[Part]


class Mirror:
    def __init__(self, config: DownloadConfig) -> None:
        self._config, self._root = config, config.mirror.rstrip("/")
        if not config.contact and f".{urlsplit(self._root).hostname}".endswith(".wikimedia.org"):
            raise ConfigError(
                "Wikimedia asks who is downloading; pass --contact with your email address or URL"
            )
        self._http = requests.Session()
        contact = config.contact or "no contact given"
        self._http.headers["User-Agent"] = (
            f"sparklda/{sparklda.__version__} ({contact}) {requests.utils.default_user_agent()}"
        )
        # It waits longer each time, or as long as Retry-After says.
        retry = Retry(
            total=_TRIES - 1,
            backoff_factor=BACKOFF_SECONDS,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self._http.mount(scheme, HTTPAdapter(max_retries=retry))

    def find(self, wiki: str, snapshot: str | None) -> Dump:
        """The named dump, or the newest complete one. Legacy dumps are dated without hyphens."""
        if not re.fullmatch(r"[a-z][a-z0-9_]*", wiki):
            raise ConfigError(f"the wiki is {wiki!r}; use its database name, such as enwiki or simplewiki")
        if snapshot:
            day = snapshot_date(snapshot)
            dates = [f"{day:%Y%m%d}" if self._config.legacy else snapshot]
        else:
            dates = [] if self._config.legacy else self._dates(f"{self._root}/{_EXPORTS}/{wiki}/")
            dates = dates or self._dates(f"{self._root}/{wiki}/")
        for name in dates:
            if parts := (self._export if "-" in name else self._legacy)(wiki, name):
                if odd := next((part.name for part in parts if not _FILE_NAME.fullmatch(part.name)), None):
                    raise InputError(
                        f"{self._root} lists {odd[:80]!r}, which is no plain file name; use another --mirror"
                    )
                return Dump(wiki, name, parts)
            log.info("%s of %s is missing or not complete", name, wiki)
        which = f"of {snapshot} " if snapshot else ""
        raise InputError(f"{self._root} has no complete dump {which}for {wiki}; check the name and the date")

    def _dates(self, url: str) -> list[str]:
        index = self._get(url)
        names = re.findall(r"href=[\"'][^\"']*?([\d-]{8,10})/?[\"']", index.text) if index else []
        return sorted(set(filter(is_snapshot, names)), reverse=True)

    def _export(self, wiki: str, snapshot: str) -> list[Part]:
        """SHA256SUMS appears when the export is complete."""
        folder = f"{self._root}/{_EXPORTS}/{wiki}/{snapshot}/xml/bzip2"
        sums = self._get(f"{folder}/SHA256SUMS")
        listed = (
            re.findall(r"^([0-9a-fA-F]{64}) +\*?(?:\./)?(.+?)\s*$", sums.text, re.MULTILINE) if sums else []
        )
        return [Part(name, f"{folder}/{name}", "sha256", checksum) for checksum, name in listed]

    def _legacy(self, wiki: str, snapshot: str) -> list[Part]:
        folder = f"{self._root}/{wiki}/{snapshot}"
        status = self._get(f"{folder}/dumpstatus.json")
        try:
            jobs = status.json()["jobs"] if status else {}
            done: dict[str, Any] = next(
                (jobs[job] for job in _LEGACY_JOBS if jobs.get(job, {}).get("status") == "done"),
                {"files": {}},
            )
            return [
                Part(name, f"{folder}/{name}", "sha1", about["sha1"])
                for name, about in done["files"].items()
                if "multistream-index" not in name
            ]
        except (ValueError, KeyError) as error:
            raise InputError(f"{folder}/dumpstatus.json is not a dump's status; check --mirror") from error

    def fetch(self, part: Part, path: Path) -> None:
        """Carries on from what the file holds. If the whole is then wrong, it starts again, once."""
        for _ in range(2):
            if path.exists() and part.matches(Folder.local(path)):
                return
            self._complete(part, path)
            if part.matches(Folder.local(path)):
                return
            path.unlink()
        raise SparkldaError(
            f"{part.url} does not match its published checksum; try later, or another --mirror"
        )

    def _complete(self, part: Part, path: Path) -> None:
        path.touch()
        stalls = 0
        while True:
            size = path.stat().st_size
            try:
                return self._append(part, path, size)
            except requests.RequestException as error:
                stalls = stalls + 1 if path.stat().st_size <= size else 0
                if stalls == _TRIES:
                    raise SparkldaError(
                        f"{part.url} keeps breaking off; the same command carries on"
                    ) from error
                time.sleep(BACKOFF_SECONDS * 2**stalls)

    def _append(self, part: Part, path: Path, size: int) -> None:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
        response = self._get(part.url, headers=headers, stream=True)
        if response is None:
            raise SparkldaError(f"{part.url} is listed, but is not there; try later, or another --mirror")
        with response:
            if response.status_code == requests.codes.range_not_satisfiable:
                return
            # A server may ignore the range, and send it all.
            start = size if response.status_code == requests.codes.partial_content else 0
            length = response.headers.get("Content-Length")
            with (
                path.open("ab" if start else "wb") as file,
                transfer(part.name, start, start + int(length) if length else None) as advance,
            ):
                for chunk in response.iter_content(_CHUNK_BYTES):
                    advance(file.write(chunk))

    def _get(
        self, url: str, headers: dict[str, str] | None = None, *, stream: bool = False
    ) -> requests.Response | None:
        """None if there is no such file."""
        try:
            response = self._http.get(url, headers=headers, stream=stream, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:
            raise SparkldaError(
                f"cannot reach {url} ({type(error).__name__}); check the network and --mirror"
            ) from error
        if response.status_code == requests.codes.not_found:
            return None
        if not response.ok and response.status_code != requests.codes.range_not_satisfiable:
            remedy = "check --contact" if response.status_code == requests.codes.forbidden else "try later"
            raise SparkldaError(f"{url} answers {response.status_code} {response.reason}; {remedy}")
        return response
