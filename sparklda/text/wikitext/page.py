"""The cleaning passes, in order. Memory is a few copies of the page."""

import re
from collections import Counter
from dataclasses import dataclass, field

from sparklda.text.wikitext.blocks import drop_sections, drop_tables, split_paragraphs
from sparklda.text.wikitext.dialect import Dialect, Site, dialect_of
from sparklda.text.wikitext.inline import plain_text
from sparklda.text.wikitext.links import render_external_links, render_links
from sparklda.text.wikitext.tags import drop_hidden_elements, drop_unknown_tags, render_tags
from sparklda.text.wikitext.templates import Expander, without_hole_marks

# Each wiki translates the keyword. A numbered list may open alike, but its item goes on after the link.
_REDIRECT = re.compile(
    r"""\s*+\#(?: \s*+ redirec\w*+ \s*+ :? \s*+ \[\[
               | \w++ \s*+ :? \s*+ \[\[ [^\[\]]++ \]\] [ ]*+ (?:$|\n(?!\#)|\{\{|\[\[) )""",
    re.IGNORECASE | re.VERBOSE,
)
# Chinese and Serbian pages give a word in each script, as -{zh-cn:A;zh-tw:B}-. The first stands for all.
_VARIANTS = re.compile(r"-\{(?:[A-Z]\|)?\s*+(?:[a-z]{2}(?:-[a-z]{2,4})?:)?+([^{};]*+)[^{}]*+\}-")


@dataclass(frozen=True)
class Cleaned:
    """A page's prose, a paragraph a line, and what was learned about the page on the way."""

    text: str
    dropped_templates: Counter[str] = field(default_factory=Counter)
    is_disambiguation: bool = False
    is_redirect: bool = False


def clean_wikitext(wikitext: str, site: Site, title: str = "") -> Cleaned:
    """The prose of one page, whose `wikitext` is already XML-unescaped."""
    if _REDIRECT.match(wikitext):
        return Cleaned("", is_redirect=True)
    dialect = dialect_of(site)
    expander = Expander(dialect, title)
    source = drop_hidden_elements(without_hole_marks(_with_plain_line_ends(wikitext)))
    text = drop_sections(source, dialect, expander)
    text = drop_unknown_tags(_VARIANTS.sub(r"\1", text) if "-{" in text else text)
    # Links go before templates, so that any pipe left in a template separates its arguments.
    text = expander.expand(render_links(text, dialect))
    text = render_external_links(render_tags(drop_tables(text)))
    paragraphs = (plain_text(expander.settle(paragraph)) for paragraph in split_paragraphs(text))
    return Cleaned(
        text="\n".join(filter(None, paragraphs)),
        dropped_templates=expander.dropped,
        is_disambiguation=_is_disambiguation(source, title, dialect),
    )


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_disambiguation(source: str, title: str, dialect: Dialect) -> bool:
    return (
        title.lower().endswith(dialect.disambiguation_titles)
        or "__DISAMBIG__" in source
        or dialect.disambiguation_template.search(source) is not None
    )
