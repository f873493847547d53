"""What a stored folder was built from. A folder without its manifest is unfinished."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import sparklda
from sparklda.errors import InputError
from sparklda.files.folder import Folder

FORMAT_VERSION = 3
# Spark, pyarrow and pandas all pass over names that start with an underscore.
MANIFEST = "_manifest.json"
# In a workspace's own folder.
MARKER = "sparklda.json"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    key: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    facts: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def read_versioned(file: Folder) -> dict[str, Any] | None:
    """The content of a stored JSON file; None if it is missing, cut off, or not sparklda's."""
    try:
        content = json.loads(file.head(-1))
    except (ValueError, FileNotFoundError):
        return None
    if not isinstance(content, dict) or type(version := content.pop("format_version", None)) is not int:
        return None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{file.path} has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade sparklda"
        )
    return content if str(content.pop("written_by", "")).startswith("sparklda ") else None


def versioned(content: dict[str, Any]) -> bytes:
    stamp = {"format_version": FORMAT_VERSION, "written_by": f"sparklda {sparklda.__version__}"}
    return json.dumps(stamp | content, indent=1).encode()


def write_versioned(file: Folder, content: dict[str, Any]) -> None:
    file.files.write(file.path, versioned(content))


def read_manifest(folder: Folder) -> Manifest | None:
    """None if it is missing or damaged. Earlier formats had no checksum."""
    content = read_versioned(folder / MANIFEST)
    if content is None or content.pop("checksum", None) not in (None, fingerprint(content)):
        return None
    return Manifest(**content) if content.keys() == {each.name for each in fields(Manifest)} else None


def write_manifest(folder: Folder, manifest: Manifest) -> None:
    content = json.loads(json.dumps(asdict(manifest)))
    write_versioned(folder / MANIFEST, content | {"checksum": fingerprint(content)})
