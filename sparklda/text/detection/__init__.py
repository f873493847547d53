"""Which language a text is in, and which languages a corpus has."""

from sparklda.text.detection.identifying import (
    SAMPLE_TEXTS,
    count_languages,
    languages_of,
    likeliest_language,
)

__all__ = ["SAMPLE_TEXTS", "count_languages", "languages_of", "likeliest_language"]
