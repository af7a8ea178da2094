//! An address in libpostal's labels, for programs that were written for it.

use super::{Parse, SpanRef};
use crate::country::label::{
    APPARTEMENT, ARRONDISSEMENT, BATIMENT, BP, CEDEX, CODE_POSTAL, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE,
    NOM_VOIE, NUMERO, PAYS, REP,
};

/// Values in lower case, each with its label, in the order of the text.
///
/// No label comes twice, since Pelias throws such a parse away: `numero` is joined with `rep`, for instance.
///
/// ```
/// # let parser = facteur::Parser::new(&facteur::Model::small()?)?;
/// let mut parses = facteur::Parses::default();
/// parser.parse_into(["12B rue Émile Zola, 14076 Caen Cedex 5"], &mut parses)?;
/// let components = facteur::postal::components(parses.get(0).map_err(Clone::clone)?);
/// let expected = [("12b", "house_number"), ("rue émile zola", "road"), ("14076 cedex 5", "postcode"), ("caen", "city")];
/// assert_eq!(components, expected.map(|(value, label)| (value.to_owned(), label)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn components(parse: Parse) -> Vec<(String, &'static str)> {
    let mut components: Vec<(String, &str)> = Vec::new();
    let mut previous_end = 0;
    for (index, span) in parse.spans().enumerate() {
        let Some(label) = libpostal_label(span.label) else { continue };
        let is_repeated =
            parse.spans().take(index).any(|earlier| earlier.label == span.label && earlier.text == span.text);
        if is_repeated || !is_in_field(parse, span) {
            continue;
        }
        match components.iter_mut().find(|(_, known)| *known == label) {
            Some((value, _)) => {
                value.push_str(if span.start == previous_end { "" } else { " " });
                value.push_str(&span.text.to_lowercase());
            }
            None => components.push((span.text.to_lowercase(), label)),
        }
        previous_end = span.end;
    }
    components
}

/// A field is one of its label's spans or, if the label may repeat, all of them joined.
fn is_in_field(parse: Parse, span: SpanRef) -> bool {
    parse.field(span.label).is_some_and(|field| {
        let is_joined = || !parse.spans().any(|other| other.label == span.label && other.text == field.text);
        field.text == span.text || is_joined()
    })
}

fn libpostal_label(label: &str) -> Option<&'static str> {
    Some(match label {
        NUMERO | REP => "house_number",
        NOM_VOIE => "road",
        CODE_POSTAL | CEDEX => "postcode",
        NOM_COMMUNE => "city",
        ARRONDISSEMENT => "city_district",
        BP => "po_box",
        DESTINATAIRE | BATIMENT => "house",
        APPARTEMENT => "unit",
        LIEU_DIT => "suburb",
        PAYS => "country",
        _ => return None,
    })
}
