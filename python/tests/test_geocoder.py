import json
import pickle
import shutil

import pyarrow as pa
import pytest

import facteur

TEXTS = [
    "12 bis r Victor Hugo 69002 Lyon",
    "8 av. de la Gare 14000 Caen",
    "1 rue de l'Église 49500 Segré-en-Anjou Bleu",
    "4 allée des Lilas",
]


def test_an_address_is_found_and_trusted(index):
    location = facteur.Geocoder(index).geocode(TEXTS[0])
    assert (location.id, location.trusted, location.reason) == ("69382_0010_00012_bis", True, None)
    assert (round(location.lat), round(location.lon)) == (46, 5)
    assert isinstance(location, facteur.Location)
    assert location.address == facteur.parse(TEXTS[0])
    assert pickle.loads(pickle.dumps(location)) == location


def test_locations_are_the_commands(index, answers):
    locations = facteur.Geocoder(index).geocode_many(TEXTS)
    for location, answer in zip(locations, answers(TEXTS, "geocode", "--geocoder", index), strict=True):
        members = json.loads(json.dumps(location.to_dict()))
        assert members.pop("address")["query"] == answer["query"]
        assert members == answer["geocode"]
    assert [location.reason for location in locations[2:]] == ["tie", "no_town"]


def test_a_table_has_the_same_locations(index):
    geocoder = facteur.Geocoder(index)
    texts = [*TEXTS, "x" * 1001, None]
    *rows, missing = pa.table(geocoder.geocode_arrow(pa.array(texts))).to_pylist()
    *locations, nothing = geocoder.geocode_many(texts)
    assert nothing is None and set(missing.values()) == {None}
    assert locations[-1].reason == "error"
    for row, location in zip(rows, locations, strict=True):
        members = location.to_dict()
        assert row["error"] == members.pop("address")["error"]
        assert len(set(row["geocode_candidates"])) == len(members.pop("candidates"))
        assert {name: row[f"geocode_{name}"] for name in members} == members


def test_a_postcode_or_an_insee_code_stands_for_the_town(index):
    geocoder = facteur.Geocoder(index)
    for hint in [{"postcode": "69002"}, {"postcode": 69002}, {"citycode": "69382", "postcode": float("nan")}]:
        assert geocoder.geocode("12 bis r Victor Hugo", **hint).id == "69382_0010_00012_bis", hint
    with pytest.raises(ValueError, match="INSEE code"):
        geocoder.geocode("12 bis r Victor Hugo", citycode="Lyon")


def test_an_address_abroad_gets_no_position(index):
    location = facteur.Geocoder(index).geocode(TEXTS[0], country="BE")
    assert (location.trusted, location.reason, location.lat) == (False, "abroad", None)


def test_a_geocoder_pickles_with_its_parser_and_cutoff(index):
    text = "3 rue de Siem Brest"
    geocoder = pickle.loads(pickle.dumps(facteur.Geocoder(index, facteur.Parser("base"), cutoff=1)))
    assert geocoder.geocode(text).address == facteur.Parser("base").parse(text)
    assert facteur.Geocoder(index).geocode(text).trusted and not geocoder.geocode(text).trusted


def test_wrong_arguments_say_what_is_expected(index):
    with pytest.raises(FileNotFoundError, match="absent.index"):
        facteur.Geocoder("absent.index")
    with pytest.raises(ValueError, match="not an index"):
        facteur.Geocoder(__file__)
    with pytest.raises(ValueError, match="from 0 to 1"):
        facteur.Geocoder(index, cutoff=70)
    with pytest.raises(facteur.ParseError):
        facteur.Geocoder(index).geocode("x" * 1001)


def test_with_no_argument_it_finds_the_index_that_the_command_does(index, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("FACTEUR_INDEX", raising=False)
    with pytest.raises(FileNotFoundError, match="facteur index --download"):
        facteur.Geocoder()
    (tmp_path / "facteur").mkdir()
    shutil.copy(index, tmp_path / "facteur/addresses.index")
    assert facteur.Geocoder().geocode(TEXTS[0]).trusted
    monkeypatch.setenv("FACTEUR_INDEX", str(index))
    assert str(index) in repr(facteur.Geocoder())


def test_decisions_hold_in_every_call_as_in_the_command(index, answers, tmp_path):
    path = tmp_path / "decisions.csv"
    path.write_text(
        "address;decision;id;lat;lon\n"
        f"{TEXTS[0]};reject\n{TEXTS[1]};place;14118_0099\n{TEXTS[2]};place;49331_0020_00001\n"
        f"{TEXTS[3].upper()};position;;48.4;-4.5\n",
        encoding="utf-8",
    )
    geocoder = pickle.loads(pickle.dumps(facteur.Geocoder(index, decisions=path)))
    expected = [(True, "rejected", None), (False, "place_gone", None), (True, None, 47.64), (True, None, 48.4)]
    for locations in (geocoder.geocode_many(TEXTS), map(geocoder.geocode, TEXTS)):
        assert [(location.decided, location.reason, location.lat) for location in locations] == expected
    rows = pa.table(geocoder.geocode_arrow(pa.array(TEXTS))).to_pylist()
    assert [(row["geocode_decided"], row["geocode_reason"], row["geocode_lat"]) for row in rows] == expected
    frame = pa.table({"adresse": ["4 allée des", "12 bis r Victor Hugo"], "ville": ["Lilas", "69002 Lyon"]})
    assert pa.table(geocoder.geocode_table(frame))["geocode_decided"].to_pylist() == [True, True]
    printed = [answer["geocode"] for answer in answers(TEXTS, "geocode", "--geocoder", index, "--decisions", path)]
    assert [(row["decided"], row["reason"], row["lat"]) for row in printed] == expected

    path.write_text("address;decision\nParis;maybe\n")
    with pytest.raises(ValueError, match="decisions.csv: line 2 needs"):
        facteur.Geocoder(index, decisions=path)
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        facteur.Geocoder(index, decisions="absent.csv")
