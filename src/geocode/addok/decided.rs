//! Asks a service whether it still has a place that a person chose.

use super::answers::{AddokAnswers, NoHits};
use super::query::AddokQuery;
use crate::country::france::places::{arrondissement_name, without_arrondissement};
use crate::geocode::decisions::ChosenPlace;
use crate::geocode::location::Position;
use crate::geocode::official::Kind;

/// addok cannot be asked for an id, so this gives the hits for the place's label.
pub fn look_up(place: &ChosenPlace, answers: &AddokAnswers) -> Result<Vec<Position>, NoHits> {
    let hits = answers.hits(query_for(place).as_slice())?;
    Ok(hits.iter().map(|hit| Position::chosen(&hit.candidate())).collect())
}

fn query_for(place: &ChosenPlace) -> Option<AddokQuery> {
    let Some(citycode) = place.citycode() else { return AddokQuery::raw(&place.label) };
    let query = if citycode.as_str() == place.id {
        // A town's label ends with its department, in brackets.
        let name = without_arrondissement(place.label.split('(').next()?.trim());
        let name = arrondissement_name(name, citycode).unwrap_or_else(|| name.to_owned());
        // The towns of Y and Eu have names too short for a query.
        AddokQuery::raw(&name)
            .or_else(|| AddokQuery::raw(&place.label))?
            .with_filter("type", Kind::Municipality.name())
    } else {
        AddokQuery::raw(&place.label)?
    };
    Some(query.with_filter("citycode", citycode.as_str()))
}
