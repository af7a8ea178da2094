"""Splits French postal addresses, as people type them, into labelled parts.

>>> facteur.parse("mr toto 1 rue de la victoire bp 795 paris").query
'1 rue de la victoire paris'
"""

import os
import sys

from ._native import (
    Address,
    Geocoder,
    Likeness,
    ParseError,
    Parser,
    Span,
    Table,
    __version__,
    compare,
    dedupe_table,
    match_table,
    parse,
    parse_arrow,
    parse_many,
    parse_table,
)

# Importing `typing` or `dataclasses` takes as long as loading the model, so `location` is imported at its first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .location import Candidate, Feature, Location
else:

    def __getattr__(name: str) -> type:
        if name not in ("Candidate", "Feature", "Location"):
            raise AttributeError(f"module 'facteur' has no attribute {name!r}")
        from . import location

        return getattr(location, name)


__all__ = [
    "Address",
    "Candidate",
    "Feature",
    "Geocoder",
    "Likeness",
    "Location",
    "ParseError",
    "Parser",
    "Span",
    "Table",
    "__version__",
    "compare",
    "dedupe_table",
    "match_table",
    "parse",
    "parse_arrow",
    "parse_many",
    "parse_table",
]

# gRPC generates a client as `facteur.v1`, in a folder of the user's. This package must not hide it.
# `pkgutil.extend_path` would do, but importing it takes nearly as long as loading the model.
__path__ += [os.path.join(root, "facteur") for root in sys.path if os.path.isdir(os.path.join(root, "facteur", "v1"))]
