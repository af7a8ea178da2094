from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Protocol, TypeAlias, final, overload, type_check_only

from typing_extensions import Self

from .location import Feature, Location

__all__ = [
    "Address",
    "Geocoder",
    "Likeness",
    "ParseError",
    "Parser",
    "Span",
    "Table",
    "__version__",
    "compare",
    "dedupe_table",
    "expand_address",
    "match_table",
    "parse",
    "parse_address",
    "parse_arrow",
    "parse_many",
    "parse_table",
    "run_command",
]
__version__: str

@type_check_only
class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...

@type_check_only
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

@type_check_only
class _LazyFrame(Protocol):
    def collect(self) -> _ArrowStream: ...

_Frame: TypeAlias = _ArrowStream | _LazyFrame
_Columns: TypeAlias = Sequence[str] | Mapping[str, Sequence[str]] | None
_Column: TypeAlias = _ArrowArray | _ArrowStream | Iterable[str | None]
_Countries: TypeAlias = str | _Column | None

class ParseError(ValueError):
    """A text was refused, most often because it is too long."""

@final
class Span:
    """A labelled part of a text: `text[start:end]`."""

    def __new__(cls, label: str, text: str, start: int, end: int, confidence: float) -> Self: ...
    @property
    def label(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def confidence(self) -> float: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Address:
    """A parsed address. It cannot be changed: its dicts and lists are new at each access."""

    @property
    def text(self) -> str: ...
    @property
    def spans(self) -> list[Span]: ...
    @property
    def fields(self) -> dict[str, str]:
        """From each label that was found to its text, as written."""
    @property
    def normalized(self) -> dict[str, str]:
        """The fields in lower case, with no accents or punctuation, and written out."""
    @property
    def postal_lines(self) -> list[str]:
        """The lines of its envelope that are not empty."""

    @property
    def postal_warnings(self) -> list[str]:
        """What is amiss with those lines: "too_long", "words_left_out" or "incomplete"."""

    @property
    def query(self) -> str:
        """What to send a geocoder."""
    @property
    def confidence(self) -> float:
        """The probability that the fields are right, leaving aside those that may repeat."""
    @property
    def citycode(self) -> str:
        """The commune's INSEE code, where the town and postcode settle it; else empty."""
    @property
    def country(self) -> str:
        """ISO 3166 alpha-2, in capitals; empty if unknown."""
    @property
    def abroad(self) -> bool: ...
    @property
    def error(self) -> str | None:
        """Why `parse_many` refused the text, in which case the rest is empty."""
    def to_dict(self) -> dict[str, Any]: ...
    @staticmethod
    def from_dict(members: dict[str, Any]) -> Address: ...
    @staticmethod
    def _from_json(json: str) -> Address: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Table:
    """Results with a row for each text. `polars.DataFrame`, `pyarrow.table` and DuckDB's queries take it as it is."""

    @property
    def column_names(self) -> list[str]: ...
    @property
    def address_columns(self) -> list[str]:
        """The columns of a table that were read as its address, each as `role=name`."""
    def to_pandas(self) -> Any:  # noqa: ANN401
        """A pandas data frame, with the index of the series or data frame that was parsed."""
    def __len__(self) -> int: ...
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...

@final
class Parser:
    """`model` is "small", "base" or a model directory, and `device` is "cpu", "auto", "cuda" or "cuda:N"."""

    def __new__(cls, model: str | PathLike[str] = "small", device: str = "cpu", threads: int | None = None) -> Self: ...
    @property
    def model(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def threads(self) -> int: ...
    @property
    def labels(self) -> list[str]: ...
    def parse(self, text: str, *, country: str | None = None) -> Address: ...
    @overload
    def parse_many(self, texts: Iterable[str], *, country: _Countries = None) -> list[Address]: ...
    @overload
    def parse_many(self, texts: _Column, *, country: _Countries = None) -> list[Address | None]: ...
    def parse_arrow(self, column: _Column, *, country: _Countries = None, normalized: bool = False) -> Table: ...
    def parse_table(
        self,
        frame: _Frame,
        *,
        columns: _Columns = None,
        country: str | None = None,
        prefix: str = "",
        normalized: bool = False,
        postal_lines: bool = False,
    ) -> Table: ...

@final
class Geocoder:
    """Finds addresses in an index that `facteur index` built. `cutoff` is the least score to trust."""

    def __new__(
        cls,
        index: str | PathLike[str] | None = None,
        parser: Parser | None = None,
        cutoff: float = ...,
        decisions: str | PathLike[str] | None = None,
    ) -> Self: ...
    def geocode(
        self,
        text: str,
        *,
        postcode: str | int | None = None,
        citycode: str | int | None = None,
        country: str | None = None,
    ) -> Location: ...
    @overload
    def geocode_many(self, texts: Iterable[str], *, country: _Countries = None) -> list[Location]: ...
    @overload
    def geocode_many(self, texts: _Column, *, country: _Countries = None) -> list[Location | None]: ...
    def geocode_arrow(self, column: _Column, *, country: _Countries = None, normalized: bool = False) -> Table: ...
    def geocode_table(
        self,
        frame: _Frame,
        *,
        columns: _Columns = None,
        country: str | None = None,
        prefix: str = "",
        normalized: bool = False,
        postal_lines: bool = False,
    ) -> Table: ...
    def suggest(
        self,
        text: str,
        *,
        limit: int = 5,
        near: tuple[float, float] | None = None,
        autocomplete: bool = True,
        **filters: str | Sequence[str] | None,
    ) -> list[Feature]: ...
    def reverse(
        self, lat: float, lon: float, *, limit: int = 1, radius: float = ..., **filters: str | Sequence[str] | None
    ) -> list[Feature]: ...
    def reverse_table(
        self,
        frame: _Frame,
        *,
        lat: str = "lat",
        lon: str = "lon",
        radius: float = ...,
        prefix: str = "",
        **filters: str | Sequence[str] | None,
    ) -> Table: ...
    @property
    def base_date(self) -> date | None: ...

@final
class Likeness:
    """How two texts compare. It is true if they are one address."""

    @property
    def same(self) -> bool: ...
    @property
    def confidence(self) -> float: ...
    @property
    def differences(self) -> list[str]: ...
    def __bool__(self) -> bool: ...

def compare(
    a: str, b: str, *, country: str | None = None, parser: Parser | None = None, geocoder: Geocoder | None = None
) -> Likeness:
    """Whether two texts are one address. Raises `ParseError` if either is refused."""

def dedupe_table(
    frame: _Frame,
    *,
    columns: _Columns = None,
    country: str | None = None,
    prefix: str = "",
    parser: Parser | None = None,
    geocoder: Geocoder | None = None,
) -> Table:
    """Gives a table's columns, followed by those that `facteur dedupe` adds."""

def match_table(
    frame: _Frame,
    against: _Frame,
    *,
    columns: _Columns = None,
    against_columns: _Columns = None,
    country: str | None = None,
    prefix: str = "",
    parser: Parser | None = None,
    geocoder: Geocoder | None = None,
) -> Table:
    """Gives a table's columns, followed by those that `facteur match` adds."""

def parse(text: str, *, country: str | None = None) -> Address:
    """Parses one address with the default model. Raises `ParseError` if the text is refused."""

@overload
def parse_many(texts: Iterable[str], *, country: _Countries = None) -> list[Address]:
    """Parses texts on all cores, in order. A refused text gives an address with an `error`."""

@overload
def parse_many(texts: _Column, *, country: _Countries = None) -> list[Address | None]: ...
def parse_arrow(column: _Column, *, country: _Countries = None, normalized: bool = False) -> Table:
    """Parses a column of texts on all cores, into an Arrow table with a column for each label."""

def parse_table(
    frame: _Frame,
    *,
    columns: _Columns = None,
    country: str | None = None,
    prefix: str = "",
    normalized: bool = False,
    postal_lines: bool = False,
) -> Table:
    """Finds a table's address as the command does, and gives its columns followed by those of `parse_arrow`."""

def parse_address(
    address: str | bytes, language: str | None = None, country: str | None = None
) -> list[tuple[str, str]]:
    """Splits an address into `(value, label)` pairs with libpostal's labels, as pypostal does."""

def expand_address(address: str | bytes, languages: object = None, **options: object) -> list[str]:
    """Gives a few normal forms. Two texts are one address if they have a form in common."""

def run_command(arguments: list[str]) -> int: ...
