"""Settings of the pages."""

from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Rule, Section, setting

_COLUMNS = Rule(
    object,
    "a list of columns",
    lambda value: isinstance(value, str | tuple) and all(isinstance(name, str) for name in value),
    metavar="COLUMN,...",
)


@dataclass(frozen=True, kw_only=True)
class ReportConfig(Section):
    private: bool | None = setting(
        None, rules.SWITCH, "from now on, show no document and nothing that fewer than 10 documents say"
    )
    group: str | tuple[str, ...] | None = setting(
        None, _COLUMNS, "the columns that the page shows; '' leaves the choice to it again"
    )

    @property
    def columns(self) -> tuple[str, ...] | None:
        names = self.group.split(",") if isinstance(self.group, str) else self.group
        return None if names is None else tuple(filter(None, map(str.strip, names)))
