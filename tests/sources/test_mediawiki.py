import bz2
import io
from collections import Counter

import numpy as np
import pytest

from sparklda.sources import archives
from sparklda.sources.archives import Condition
from sparklda.sources.wiki import mediawiki
from sparklda.text.wikitext import Site
from tests.corpora import dump, long_dump, page, revision

PROSE = "A tarn is a lake."


def parse(source, **header):
    content = dump([source], **header)
    found = mediawiki.parse_header(content, "in")
    return mediawiki.parse_page(
        content.split(b"</page>")[0], found, Site(found.language, found.namespaces), Counter()
    )


def test_a_page_keeps_its_id_revision_and_url():
    found = parse(page(7, "Tarn & mere?", revision("A '''tarn''' is a [[lake]].", number=44)))
    assert (found.id, found.title, found.text, found.revision) == ("7", "Tarn & mere?", PROSE, 44)
    assert found.url == "https://en.wikipedia.org/wiki/Tarn_%26_mere%3F"


def test_of_many_revisions_the_newest_is_taken_wherever_it_stands():
    revisions = [
        revision("Old.", 9, "2001-01-01T00:00:00Z"),
        revision(PROSE, 5, "2010-01-01T00:00:00Z"),
        revision("Mid.", 3, "2005-01-01T00:00:00Z"),
    ]
    assert parse(page(1, "Tarn", *revisions)).text == PROSE


def test_the_text_of_an_extra_slot_is_not_the_article():
    element = f"<content><role>mediainfo</role><text>{{}}</text></content><text>{PROSE}</text>"
    assert parse(page(1, "Tarn", revision("", element=element))).text == PROSE


def test_an_old_schema_tells_namespaces_by_title():
    old = {"version": "0.3", "language": "es", "talk": "Discusión"}
    assert parse(page(1, "Discusión:Río", revision(PROSE), namespace=None), **old).reason == "other_namespace"
    assert parse(page(1, "Alien: Romulus", revision(PROSE), namespace=None), **old).text == PROSE


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (page(1, "A", revision("x"), extra='<redirect title="B" />'), "redirect"),
        (page(1, "A", revision("#REDIRECT [[B]]")), "redirect"),
        (page(1, "A", revision("A may be one of several things.\n{{disambiguation}}")), "disambiguation"),
        (page(1, "Talk:A", revision(PROSE), namespace=1), "other_namespace"),
        (page(1, "A", revision("", element='<text bytes="0" />')), "empty"),
        (page(1, "A"), "empty"),
        (page(1, "A", revision("", element='<text deleted="deleted" />')), "deleted_text"),
        (page(1, "A", revision("", element="<model>json</model><text>{}</text>")), "not_wikitext"),
        (page(1, "A", revision("{{Infobox lake|name=A}}")), "no_prose"),
        (page(1, "A", revision("word " * 2_000_000)), "too_large"),
        (page(1, "A", revision("", element="<text>a < b</text>")), "malformed"),
    ],
    ids=lambda value: value[:15],
)
def test_a_page_that_is_no_article_has_its_reason(source, reason):
    found = parse(source)
    assert (found.id, found.reason, found.text) == ("1", reason, None)


@pytest.fixture(scope="module")
def archive():
    content = long_dump(400)
    return bz2.compress(content[:300_000], 1) + bz2.compress(b"") + bz2.compress(content[300_000:], 1)


@pytest.mark.parametrize("chunk_bytes", [7, 1000, 2**23])
def test_a_whole_bzip2_file_passes_however_it_is_read(archive, chunk_bytes, monkeypatch):
    monkeypatch.setattr(archives, "_CHUNK_BYTES", chunk_bytes)
    assert archives.bzip2_condition(io.BytesIO(archive)) is Condition.WHOLE


def test_a_bzip2_file_cut_within_a_stream_is_cut_off():
    archive = bz2.compress(long_dump(400), 1)
    for length in np.random.default_rng(0).integers(20, len(archive), 20):
        with pytest.raises(ValueError, match="ended before"):
            bz2.decompress(archive[:length])
        assert archives.bzip2_condition(io.BytesIO(archive[:length])) is Condition.CUT_OFF


def test_damage_to_the_mark_of_any_block_is_found(archive):
    starts = [at for at, mark, _ in archives._marks_within(archive) if mark == archives._BLOCK_MARK]
    assert len(starts) >= 5
    for at in starts:
        damaged = archive[:at] + bytes([archive[at] ^ 1]) + archive[at + 1 :]
        assert archives.bzip2_condition(io.BytesIO(damaged)) is Condition.DAMAGED
