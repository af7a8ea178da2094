import datetime
import shutil

import pyarrow as pa
import pytest

import facteur


def test_suggestions_complete_a_text_within_their_filters(index):
    geocoder = facteur.Geocoder(index)
    first = geocoder.suggest("12 r lecou")[0]
    assert (first.label, first.context) == ("12 Rue Lecourbe 75015 Paris", "75, Paris, Île-de-France")
    assert first.distance is None and geocoder.suggest("12 r lecou", near=(first.lat, first.lon))[0].distance == 0
    assert geocoder.suggest("12 r lecou", type="street", citycode=["75056"], town=None)[0].name == "Rue Lecourbe"
    assert geocoder.suggest("lecou", department="29") == geocoder.suggest("lecou", autocomplete=False) == []


def test_reverse_gives_the_nearest_first(index):
    geocoder = facteur.Geocoder(index)
    nearest = geocoder.reverse(48.8441, 2.3088, limit=3)
    assert nearest[0].label == "12 Rue Lecourbe 75015 Paris"
    assert nearest[0].distance < nearest[1].distance < nearest[2].distance
    assert geocoder.reverse(48.8441, 2.3088, radius=1) == []


def test_a_table_gets_the_commands_columns(index):
    table = pa.table({"b": [2.3088, None, 0.0], "a": [48.8441, None, 91.0]})
    found = pa.table(facteur.Geocoder(index).reverse_table(table, lat="a", lon="b")).to_pydict()
    assert list(found)[:4] == ["b", "a", "reverse_label", "reverse_distance"]
    assert found["reverse_label"] == ["12 Rue Lecourbe 75015 Paris", None, None]
    assert [error is not None for error in found["reverse_error"]] == [False, False, True]


@pytest.mark.parametrize("arguments", [{"limit": 0}, {"limit": 101}, {"type": "house"}, {"radius": 1e5}, {"lat": 91}])
def test_a_wrong_argument_is_refused(index, arguments):
    with pytest.raises(ValueError):
        facteur.Geocoder(index).reverse(**{"lat": 48.8, "lon": 2.3} | arguments)


def test_a_mistyped_filter_is_refused(index):
    with pytest.raises(TypeError, match="postcod"):
        facteur.Geocoder(index).suggest("rue", postcod="75015")


def test_an_index_of_format_1_has_no_date_and_asks_to_be_rebuilt(root):
    old, new = (facteur.Geocoder(root / f"tests/index/format-{number}.index") for number in (1, 2))
    assert (old.base_date, new.base_date) == (None, datetime.date(2026, 12, 31))
    with pytest.raises(ValueError, match="build it again"):
        old.suggest("rue")


def test_copying_over_an_open_index_raises(root, index, tmp_path):
    geocoder = facteur.Geocoder(shutil.copy(index, tmp_path / "open.index"))
    shutil.copy(root / "tests/index/format-1.index", tmp_path / "open.index")
    with pytest.raises(ValueError, match="written to while it was open"):
        geocoder.geocode("12 rue Lecourbe 75015 Paris")
