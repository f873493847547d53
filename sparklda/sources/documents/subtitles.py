"""The words of WebVTT and SubRip subtitles, by webvtt-py."""

import html
import re
from itertools import groupby

from sparklda.sources.documents.document import parsing, text_of, with_extra
from sparklda.sources.text_file import TextFile

# Where on the screen a line goes, as in {\an8}.
_PLACING = re.compile(r"\{\\[^{}]*+\}")


def subtitle_lines(file: TextFile) -> list[str]:
    """Without times, styles and speakers' tags. Rolling captions show a line again, which counts once."""
    with with_extra(file):
        import webvtt

    source = _PLACING.sub("", text_of(file)).lstrip()
    with parsing():
        captions = webvtt.from_buffer(source.splitlines(), "vtt" if source.startswith("WEBVTT") else "srt")
        lines = (line.strip() for caption in captions.captions for line in caption.text.splitlines())
        return [html.unescape(line) for line, _ in groupby(filter(None, lines))]
