"""What differs between wikis: namespaces, section names and templates."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sparklda.text.rules import RULES_VERSION, merged, read_rules
from sparklda.text.wikitext.formats import Renderer, compile_format

_FILE_NAMESPACE, _TEMPLATE_NAMESPACE, _CATEGORY_NAMESPACE = 6, 10, 14


@dataclass(frozen=True)
class Site:
    """A wiki's language code, and the (number, name) pairs of its dump's siteinfo."""

    language: str
    namespaces: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The rules for all wikis, merged with one language's and with one site's namespaces."""

    hidden_namespaces: frozenset[str]
    template_namespaces: frozenset[str]
    dropped_sections: frozenset[str]
    source_list_sections: frozenset[str]
    disambiguation_titles: tuple[str, ...]
    disambiguation_template: re.Pattern[str]
    templates: dict[str, Renderer]
    template_families: tuple[tuple[re.Pattern[str], Renderer], ...]
    words: dict[str, str]

    def renderer(self, name: str) -> Renderer | None:
        if known := self.templates.get(name):
            return known
        return next((render for family, render in self.template_families if family.fullmatch(name)), None)


def normalise_name(name: str) -> str:
    """The form in which names of templates, namespaces and sections are compared."""
    return " ".join(name.replace("_", " ").replace("’", "'").lower().split())


@lru_cache(maxsize=32)
def dialect_of(site: Site) -> Dialect:
    rules = read_rules("wikitext", site.language, RULES_VERSION)

    def names(key: str) -> frozenset[str]:
        return frozenset(normalise_name(name) for table in rules for name in table.get(key, []))

    def formats(key: str) -> dict[str, Renderer]:
        return {name: render for table in rules for name, render in _by_name(table.get(key, {})).items()}

    return Dialect(
        hidden_namespaces=names("hidden_namespaces") | _named(site, _FILE_NAMESPACE, _CATEGORY_NAMESPACE),
        template_namespaces=names("template_namespaces") | _named(site, _TEMPLATE_NAMESPACE),
        dropped_sections=names("dropped_sections"),
        source_list_sections=names("source_list_sections"),
        disambiguation_titles=tuple(names("disambiguation_titles")),
        disambiguation_template=_any_template(names("disambiguation_templates")),
        templates={normalise_name(name): render for name, render in formats("templates").items()},
        template_families=tuple((re.compile(name), render) for name, render in formats("families").items()),
        words=merged(rules, "words"),
    )


def _named(site: Site, *numbers: int) -> set[str]:
    return {normalise_name(name) for number, name in site.namespaces if number in numbers and name}


def _by_name(names_by_format: dict[str, list[str]]) -> dict[str, Renderer]:
    return {name: compile_format(form) for form, names in names_by_format.items() for name in names}


def _any_template(names: Iterable[str]) -> re.Pattern[str]:
    spellings = sorted(re.escape(name).replace(r"\ ", "[ _]") for name in names)
    initials = re.escape("".join({spelling[0] for spelling in spellings}))
    return re.compile(rf"\{{\{{\s*+(?=[{initials}])(?:{'|'.join(spellings)})\s*+[|}}]", re.IGNORECASE)
