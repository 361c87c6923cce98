"""Content-based retrieval of similar past cases from medical images. Start at `Archive`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from precedent.archive import Archive as Archive
    from precedent.operations import Operations as Operations
    from precedent.records.errors import PrecedentError as PrecedentError

# Loaded on first use, so that the command line and worker processes import only what they need.
_PUBLIC = {
    "Archive": "precedent.archive",
    "Operations": "precedent.operations",
    "PrecedentError": "precedent.records.errors",
}
__all__ = ["Archive", "Operations", "PrecedentError"]


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'precedent' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
