"""A replacement for pypostal's `postal.parser`."""

from ._native import parse_address

__all__ = ["parse_address"]


def __getattr__(name: str) -> None:
    if name == "expand_address":
        raise ImportError(
            "facteur has no expand_address. It gives one normal form: compare facteur.parse(text).normalized or .query"
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
