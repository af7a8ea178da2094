"""What a `Geocoder` answers. The attributes are the keys of `facteur geocode`'s JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from ._native import Address

__all__ = ["Candidate", "Feature", "Location"]


@dataclass(frozen=True)
class Candidate:
    """A place that was rejected, or that ties with another. What does not apply is empty."""

    id: str
    label: str
    type: str
    score: float
    confidence: float
    lat: float
    lon: float
    radius: float = field(repr=False)
    citycode: str = field(repr=False)
    number: str = field(repr=False)
    street: str = field(repr=False)
    postcode: str = field(repr=False)
    town: str = field(repr=False)
    former_town: str = field(repr=False)


@dataclass(frozen=True)
class Location:
    """Where an address is. If it is not `trusted`, the position is at most its town's centre."""

    trusted: bool
    decided: bool = field(repr=False)
    reason: str | None
    label: str | None
    type: str | None
    lat: float | None
    lon: float | None
    changes: list[str]
    id: str | None = field(repr=False)
    score: float | None = field(repr=False)
    confidence: float | None = field(repr=False)
    radius: float | None = field(repr=False)
    citycode: str | None = field(repr=False)
    number: str | None = field(repr=False)
    street: str | None = field(repr=False)
    postcode: str | None = field(repr=False)
    town: str | None = field(repr=False)
    former_town: str | None = field(repr=False)
    base_date: str | None = field(repr=False)
    candidates: list[Candidate] = field(repr=False)
    address: Address = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Its attributes as plain dicts, lists, strings and numbers, ready for `json.dumps`."""
        return asdict(self) | {"address": self.address.to_dict()}


@dataclass(frozen=True)
class Feature:
    """A suggestion, or a place near a point. Texts that do not apply are empty. Distances are in metres."""

    label: str
    type: str
    lat: float
    lon: float
    distance: float | None
    score: float = field(repr=False)
    id: str = field(repr=False)
    name: str = field(repr=False)
    number: str = field(repr=False)
    street: str = field(repr=False)
    postcode: str = field(repr=False)
    town: str = field(repr=False)
    citycode: str = field(repr=False)
    district: str = field(repr=False)
    former_town: str = field(repr=False)
    former_citycode: str = field(repr=False)
    context: str = field(repr=False)
    importance: float = field(repr=False)
    town_addresses: int = field(repr=False)
    x: float | None = field(repr=False)
    y: float | None = field(repr=False)
    ban_id: str | None = field(repr=False)


def _from_json(address: Address, text: str) -> Location:
    members = json.loads(text)
    members["candidates"] = [Candidate(**candidate) for candidate in members["candidates"]]
    return Location(address=address, **members)
