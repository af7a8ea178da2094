import copy
import pickle
import shutil

import pytest

import facteur
from facteur.postal import parse_address

TEXT = "12B bd St-Michel, CS 70012, 75005 Paris Ve"


def test_an_address_has_its_fields_forms_query_and_spans():
    address = facteur.parse(TEXT)
    assert address.text == TEXT
    assert address.fields["nom_voie"] == "bd St-Michel"
    assert address.normalized["nom_voie"] == "boulevard saint michel"
    assert address.query == "12b boulevard saint michel 75005 paris"
    assert (address.citycode, address.country, address.abroad, address.error) == ("75105", "FR", False, None)
    assert 0.5 < address.confidence <= 1
    assert [span.text for span in address.spans[:3]] == ["12", "B", "bd St-Michel"]


def test_offsets_index_python_strings():
    text = "📮 7 chemin de l'Étang Bleu 07300 Tournon-sur-Rhône"
    spans = facteur.parse(text).spans
    assert spans[-1].text == "Tournon-sur-Rhône"
    assert all(text[span.start : span.end] == span.text for span in spans)


@pytest.mark.parametrize("model", ["small", "base"])
def test_dicts_are_the_commands_json(model, texts, answers):
    expected = answers(texts, "parse", "--model", model)
    for address, answer in zip(facteur.Parser(model).parse_many(texts), expected, strict=True):
        if "error" in answer:
            assert (address.text, address.error, address.fields) == (answer["text"], answer["error"]["message"], {})
        else:
            assert address.to_dict() == answer | {"error": None}
            assert facteur.Address.from_dict(answer) == address


def test_addresses_and_spans_pickle_copy_and_hash(texts):
    addresses = facteur.parse_many(texts)
    assert pickle.loads(pickle.dumps(addresses)) == addresses == copy.deepcopy(addresses)
    assert len({*addresses, *facteur.parse_many(texts)}) == len(texts)
    assert addresses[0] != addresses[1] and addresses[0] != texts[0]
    spans = addresses[1].spans
    assert pickle.loads(pickle.dumps(spans)) == spans
    assert len({*spans, *addresses[1].spans}) == len(spans)


def test_an_address_prints_its_fields_in_the_order_of_the_text():
    address = facteur.parse("4 allée de l'Iroise Brest")
    assert repr(address).startswith("""Address(numero='4', nom_voie="allée de l'Iroise", nom_commune='Brest', conf""")
    assert repr(address.spans[0]).startswith("Span(label='numero', text='4', start=0, end=1, confidence=")
    assert "1000 characters" in repr(facteur.parse_many(["x" * 1001]))


@pytest.mark.parametrize("text, cause", [("secret " * 200, "1000 characters"), ("secret \udce9", "encoding")])
def test_a_refused_text_raises_alone_and_is_not_quoted(text, cause):
    with pytest.raises(facteur.ParseError, match=cause) as raised:
        facteur.parse(text)
    assert isinstance(raised.value, ValueError) and "secret" not in repr(raised.value)
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), facteur.ParseError)
    refused, parsed = facteur.parse_many([text, TEXT])
    assert (refused.error, refused.confidence, refused.spans) == (str(raised.value), 0, [])
    assert parsed == facteur.parse(TEXT)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_texts_get_the_answers_of_single_calls_in_order(threads, many_texts):
    addresses = facteur.Parser(threads=threads).parse_many(text for text in many_texts)
    assert addresses == [facteur.parse(text) for text in many_texts]


def test_a_missing_text_gives_none():
    assert facteur.parse_many([None, TEXT, float("nan")]) == [None, facteur.parse(TEXT), None]
    assert facteur.parse_many([]) == []


@pytest.mark.parametrize("texts, message", [(TEXT, "single text"), ([TEXT, 75005], "index 1 is of type int")])
def test_what_is_not_a_list_of_texts_is_refused(texts, message):
    with pytest.raises(TypeError, match=message):
        facteur.parse_many(texts)


def test_the_callers_country_overrules_the_guess():
    text = "12 rue de la Gare"
    assert facteur.parse(text, country="fr").query == "12 rue de la gare"
    belgian = facteur.parse(text, country="Belgique")
    assert (belgian.country, belgian.abroad, belgian.query) == ("BE", True, "")
    assert facteur.parse_many([text], country="BE") == [belgian]
    with pytest.raises(ValueError, match="one of FR, BE"):
        facteur.parse(text, country="Frnace")


@pytest.mark.parametrize("country", ["GB", "Royaume-Uni"])
def test_a_country_that_facteur_does_not_read_is_abroad(country):
    address = facteur.parse("10 rue de la Gare", country=country)
    assert (address.abroad, address.country, address.query) == (True, "", "")
    assert facteur.parse_many(["10 rue de la Gare"], country=country) == [address]


def test_each_text_can_have_its_own_country():
    text = "12 rue de la Gare"
    swiss, missing, blank, unknown = facteur.parse_many([text] * 4, country=["CH", None, " ", "Portugal"])
    assert swiss.country == "CH" and missing == blank == facteur.parse(text)
    assert unknown.abroad and not unknown.error and not unknown.query
    with pytest.raises(ValueError, match="1 countries for 2 texts"):
        facteur.parse_many([text] * 2, country=["CH"])


def test_a_parser_loads_a_directory_and_pickles_without_its_weights(root, tmp_path):
    parser = facteur.Parser(shutil.copytree(root / "models/base", tmp_path / "mine"), threads=3)
    pickled = pickle.dumps(parser)
    again = pickle.loads(pickled)
    assert len(pickled) < 1000
    assert (again.model, again.threads, again.labels) == ("mine", 3, parser.labels)
    assert again.device.startswith("cpu")
    assert again.parse(TEXT) == facteur.Parser("base").parse(TEXT)


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({"model": "huge"}, ValueError, "expected small, base or a directory"),
        ({"model": "."}, FileNotFoundError, "config.json"),
        ({"device": "tpu"}, ValueError, "expected auto, cpu"),
        ({"device": "cuda:999"}, RuntimeError, "cannot use the GPU cuda:999"),
        ({"threads": 0}, ValueError, "from 1 to"),
        ({"threads": -1}, ValueError, "from 1 to"),
    ],
)
def test_a_wrong_argument_says_what_is_expected(arguments, error, message):
    with pytest.raises(error, match=message):
        facteur.Parser(**arguments)


def test_parse_address_answers_as_pypostal_does():
    text = "12 bis rue Émile Zola, 14000 Caen"
    expected = [("12 bis", "house_number"), ("rue émile zola", "road"), ("14000", "postcode"), ("caen", "city")]
    assert parse_address(text) == parse_address(text.encode()) == expected
    assert parse_address(address=text, language="fr", country="fr") == parse_address(text, "en", "us") == expected
    assert parse_address("") == []


def test_parse_address_reads_an_address_abroad():
    expected = [("hauptstraße", "road"), ("5", "house_number"), ("10827", "postcode"), ("berlin", "city")]
    assert parse_address("Hauptstraße 5, 10827 Berlin") == expected
