"""Topic models of large text collections: sketch LDA on summaries, then finish on the full text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparklda.errors import SparkldaError

if TYPE_CHECKING:
    from sparklda.api.figures import plot_course, plot_effects
    from sparklda.api.fitting import fit
    from sparklda.api.model import Model, load_model
    from sparklda.api.text import compare, summarize

__version__ = "0.3.0"
__all__ = [
    "Model",
    "SparkldaError",
    "__version__",
    "compare",
    "fit",
    "load_model",
    "plot_course",
    "plot_effects",
    "summarize",
]

_HOMES = {
    "fit": "fitting",
    "Model": "model",
    "load_model": "model",
    "compare": "text",
    "summarize": "text",
    "plot_course": "figures",
    "plot_effects": "figures",
}


def __getattr__(name: str) -> Any:
    """Imported on first use: every Spark worker imports this package, and needs none of them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sparklda' has no attribute {name!r}")
    return getattr(import_module(f"sparklda.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
