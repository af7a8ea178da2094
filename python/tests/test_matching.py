import pyarrow as pa

import facteur
from facteur.postal import expand_address


def test_compare_says_what_differs_in_either_order():
    a, b = "Apt 4, 12 bis rue Victor Hugo 69002 Lyon", "12B r Victor Hugo, Lyon"
    for likeness in facteur.compare(a, b), facteur.compare(b, a):
        assert likeness and likeness.same and likeness.confidence > 0.9
        assert likeness.differences == ["postcode", "flat"]
    other = facteur.compare("12 rue Haute Brest", "14 rue Haute Brest")
    assert not other and (other.confidence, other.differences) == (0, ["number"])
    assert not facteur.compare("29200 Brest", "29200 Brest")


def test_the_rows_of_tables_are_numbered_across_batches():
    batch = pa.table({"adresse": [f"{number} rue Haute 29200 Brest" for number in range(1, 301)]})
    groups = pa.table(facteur.dedupe_table(pa.concat_tables([batch, batch])))
    assert groups["duplicate_of"].to_pylist() == [None] * 300 + [*range(1, 301)]
    rows = pa.table({"adresse": ["299 r Haute, Brest", None, "301 rue Haute Brest"]})
    assert pa.table(facteur.match_table(rows, batch))["match"].to_pylist() == [299, None, None]


def test_expansions_meet_only_for_one_address():
    forms = set(expand_address("12 bis av. du Gal Leclerc 29200 Brest", languages=["fr"], lowercase=True))
    assert forms & set(expand_address(b"12B avenue Leclerc, BREST"))
    assert not forms & set(expand_address("12 avenue Leclerc, Brest"))
    for pair in [
        ("10 bd des Pins 13006 Marseille", "10 bd des Pins 13015 Marseille"),
        ("12 1 rue Haute", "121 rue Haute"),
    ]:
        assert not set(expand_address(pair[0])) & set(expand_address(pair[1]))
    assert (expand_address("Brest"), expand_address("")) == (["brest"], [])


def test_an_address_and_a_table_have_postal_lines():
    address = facteur.parse("4 all des Lilas, Saint-Malo")
    assert (address.postal_lines, address.postal_warnings) == (["4 ALLEE DES LILAS", "ST MALO"], ["incomplete"])
    table = pa.table(facteur.parse_table(pa.table({"adresse": [address.text]}), postal_lines=True))
    assert table["postal_line_6"].to_pylist() == ["ST MALO"]
