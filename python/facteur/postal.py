"""A replacement for pypostal's `postal.parser` and `postal.expand`."""

from ._native import expand_address, parse_address

__all__ = ["expand_address", "parse_address"]
