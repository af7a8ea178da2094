//! The parameters of a URL or of a form. As in addok, unknown ones are ignored, and so are empty ones.

use axum::extract::Query;
use http::Uri;
use tonic::Status;

use crate::geocode::{Coordinates, Filters};
use crate::server::lookup_query::{checked_limit, checked_point, read_kind};

const MAX_QUERY_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct Parameters(pub Vec<(String, String)>);

impl Parameters {
    pub fn of_url(uri: &Uri) -> Result<Self, Status> {
        let Query(pairs) = Query::try_from_uri(uri)
            .map_err(|_| Status::invalid_argument("the URL's query cannot be read"))?;
        Ok(Self(pairs))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.0.iter().filter(move |(own, value)| own == name && !value.trim().is_empty());
        named.map(|(_, value)| value.as_str())
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// A list may be repeated, or joined with commas.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.all(name).flat_map(|values| values.split(',')).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn text(&self) -> Result<&str, Status> {
        let text = self.first("q").ok_or_else(|| Status::invalid_argument("`q` is required"))?;
        if text.chars().count() > MAX_QUERY_CHARACTERS {
            return Err(Status::out_of_range(format!(
                "`q` is longer than {MAX_QUERY_CHARACTERS} characters"
            )));
        }
        Ok(text)
    }

    pub fn limit(&self, default: usize) -> Result<usize, Status> {
        checked_limit(self.first("limit").map_or(default, |limit| limit.trim().parse().unwrap_or(0)))
    }

    pub fn autocomplete(&self) -> Result<bool, Status> {
        match self.first("autocomplete").map(str::to_ascii_lowercase).as_deref() {
            None | Some("1" | "true" | "yes" | "on") => Ok(true),
            Some("0" | "false" | "no" | "off") => Ok(false),
            Some(_) => Err(Status::invalid_argument("`autocomplete` must be 0 or 1")),
        }
    }

    /// The values of `lat` and `lon`, under any of their names. A URL has degrees there, and a form has columns' names.
    pub fn lat_and_lon(&self) -> Result<Option<[&str; 2]>, Status> {
        let any_of = |names: &[&str]| names.iter().find_map(|name| self.first(name));
        match (any_of(&["lat", "latitude"]), any_of(&["lon", "longitude", "lng", "long"])) {
            (Some(lat), Some(lon)) => Ok(Some([lat, lon])),
            (None, None) => Ok(None),
            _ => Err(Status::invalid_argument("`lat` and `lon` go together")),
        }
    }

    pub fn point(&self) -> Result<Option<Coordinates>, Status> {
        let degrees = |text: &str| text.trim().parse().unwrap_or(f64::NAN);
        self.lat_and_lon()?.map(|[lat, lon]| checked_point(degrees(lat), degrees(lon))).transpose()
    }

    pub fn filters(&self) -> Result<Filters, Status> {
        if self.first("index").is_some() && !self.list("index").any(|index| index == "address") {
            return Err(Status::invalid_argument("this server's only `index` is address"));
        }
        let codes = |name| self.list(name).map(str::to_ascii_uppercase).collect();
        Ok(Filters {
            kinds: self.list("type").map(read_kind).collect::<Result<_, _>>()?,
            postcodes: codes("postcode"),
            citycodes: codes("citycode"),
            departments: codes("depcode"),
            towns: self.all("city").map(str::to_owned).collect(),
        })
    }
}
