"""Splits French postal addresses, as people type them, into labelled parts.

>>> facteur.parse("mr toto 1 rue de la victoire bp 795 paris").query
'1 rue de la victoire paris'
"""

from pkgutil import extend_path

from ._native import (
    Address,
    Geocoder,
    ParseError,
    Parser,
    Span,
    Table,
    __version__,
    parse,
    parse_arrow,
    parse_many,
)

__all__ = [
    "Address",
    "Geocoder",
    "ParseError",
    "Parser",
    "Span",
    "Table",
    "__version__",
    "parse",
    "parse_arrow",
    "parse_many",
]

# gRPC generates a client as `facteur.v1`, in a folder of the user's. This package must not hide it.
__path__ = extend_path(__path__, __name__)
