//! Takes from each record of the Base Adresse Nationale what the index keeps, or says why the row is left out.

use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use csv::StringRecord;

use super::error::IndexError;
use super::format::{Point, SEPARATOR, StreetFields};
use crate::ban::{self, BanFile, MissingColumn, RecordFault, cell, with_leading_zero, without_decimal};
use crate::country::france::Citycode;
use crate::country::france::cells::is_postcode;

/// The BAN's number for a place that has no numbers.
const NO_NUMBER: u32 = 99_999;
/// What stands for the street in a `cle_interop` when the street has no code.
const NO_STREET_CODE: &str = "xxxx";
const ENTRANCE: &str = "entrée";
const MAX_FIELD_BYTES: usize = 300;

/// One address, or a place with no numbers.
pub struct BaseRow<'a> {
    pub id: &'a str,
    pub number: Option<u32>,
    pub suffix: &'a str,
    pub street: StreetFields<'a>,
    pub citycode: [u8; 5],
    pub town: &'a str,
    /// The town as La Poste writes it.
    pub postal_town: &'a str,
    /// Only a place with no numbers may lack one.
    pub position: Option<Point>,
    pub is_entrance: bool,
    pub ban_ids: BanIds<'a>,
}

/// The BAN's lasting ids, which are UUIDs. Most files have none.
pub struct BanIds<'a> {
    pub address: &'a str,
    pub street: &'a str,
    pub town: &'a str,
}

/// A row's values that are not in the file as they stand.
#[derive(Default)]
struct Rewritten {
    postcode: String,
    former_citycode: String,
    id: String,
}

/// Why a row is left out of the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowFault {
    Encoding,
    Columns,
    Id,
    Number,
    Street,
    Town,
    Postcode,
    Position,
    Text,
}

impl fmt::Display for RowFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Encoding => "text that is not UTF-8",
            Self::Columns => "more or fewer columns than the header, or a quote that is not closed",
            Self::Id => "no id of the form commune_street_number",
            Self::Number => "a house number that is not a whole number under 100,000",
            Self::Street => "no street name",
            Self::Town => "no commune name, or an INSEE code that is not of five characters",
            Self::Postcode => "a postcode that is not of five digits",
            Self::Position => "no valid longitude and latitude",
            Self::Text => "a name or id that is over 300 bytes or holds a control character",
        })
    }
}

/// Calls `take` with each row's line number and what it holds. `input` may be gzipped; `path` names it in errors.
pub fn read_rows(
    path: &Path,
    input: impl Read,
    mut take: impl FnMut(u64, Result<BaseRow<'_>, RowFault>),
) -> Result<(), IndexError> {
    let unreadable = |cause: io::Error| IndexError::Read { path: path.to_owned(), cause };
    let Some(file) = BanFile::open(input).map_err(unreadable)? else { return Ok(()) };
    let columns = Columns::find(&file)
        .map_err(|MissingColumn(column)| IndexError::MissingColumn { path: path.to_owned(), column })?;
    let mut rewritten = Rewritten::default();
    file.read(|line, record| match record {
        Ok(record) => take(line, columns.row(record, &mut rewritten)),
        Err(RecordFault::Encoding) => take(line, Err(RowFault::Encoding)),
        Err(RecordFault::Columns) => take(line, Err(RowFault::Columns)),
    })
    .map_err(unreadable)
}

/// Where each field is in a row.
struct Columns {
    /// A Base Adresse Locale may have the lasting ids alone.
    id: Option<usize>,
    /// A file of lieux-dits has none.
    number: Option<usize>,
    street: usize,
    citycode: usize,
    town: usize,
    lon: usize,
    lat: usize,
    suffix: Option<usize>,
    postcode: Option<usize>,
    former_town: Option<usize>,
    former_citycode: Option<usize>,
    hamlet: Option<usize>,
    postal_town: Option<usize>,
    position_type: Option<usize>,
    ban_address: Option<usize>,
    ban_street: Option<usize>,
    ban_town: Option<usize>,
}

impl Columns {
    fn find(file: &BanFile) -> Result<Self, MissingColumn> {
        let id = file.optional(ban::ID);
        let ban_street = file.column("id_ban_toponyme");
        id.or(ban_street).ok_or(MissingColumn("id"))?;
        let (number, street) = file.number_and_street()?;
        Ok(Self {
            id,
            number,
            street,
            citycode: file.required(["code_insee", "commune_insee"])?,
            town: file.required(ban::TOWN)?,
            lon: file.required(["lon", "long"])?,
            lat: file.required(["lat", "lat"])?,
            suffix: file.optional(ban::SUFFIX),
            postcode: file.column(ban::POSTCODE),
            former_town: file.optional(["nom_ancienne_commune", "commune_deleguee_nom"]),
            former_citycode: file.optional(["code_insee_ancienne_commune", "commune_deleguee_insee"]),
            hamlet: file.optional(["nom_ld", "lieudit_complement_nom"]),
            postal_town: file.column("libelle_acheminement"),
            position_type: file.optional(["type_position", "position"]),
            ban_address: file.column("id_ban_adresse"),
            ban_street,
            ban_town: file.column("id_ban_commune"),
        })
    }

    fn row<'a>(
        &self,
        record: &'a StringRecord,
        rewritten: &'a mut Rewritten,
    ) -> Result<BaseRow<'a>, RowFault> {
        let text = |column: Option<usize>| {
            let text = cell(record, column);
            let is_valid = text.len() <= MAX_FIELD_BYTES && text.bytes().all(|byte| byte >= b' ');
            if is_valid { Ok(text) } else { Err(RowFault::Text) }
        };
        let name = |column: usize, fault: RowFault| {
            Some(text(Some(column))?).filter(|name| name.contains(char::is_alphanumeric)).ok_or(fault)
        };
        with_leading_zero(cell(record, self.postcode)).as_ref().clone_into(&mut rewritten.postcode);
        with_leading_zero(text(self.former_citycode)?).as_ref().clone_into(&mut rewritten.former_citycode);
        let former_town = text(self.former_town)?;
        let street = StreetFields {
            id: "",
            name: without_former_town(name(self.street, RowFault::Street)?, former_town),
            // A Base Adresse Locale has none.
            postcode: Some(rewritten.postcode.as_str())
                .filter(|code| code.is_empty() || is_postcode(code))
                .ok_or(RowFault::Postcode)?,
            former_town,
            former_citycode: &rewritten.former_citycode,
            hamlet: text(self.hamlet)?,
        };
        let ban_ids = BanIds {
            address: text(self.ban_address)?,
            street: text(self.ban_street)?,
            town: text(self.ban_town)?,
        };
        let [id, street_id] =
            ids(text(self.id)?, &ban_ids, &street, &mut rewritten.id).ok_or(RowFault::Id)?;
        let number = if self.number.is_some() { number(cell(record, self.number))? } else { None };
        let [lon, lat] = [self.lon, self.lat].map(|column| cell(record, Some(column)));
        let is_unplaced = number.is_none() && lon.is_empty() && lat.is_empty();
        Ok(BaseRow {
            id,
            street: StreetFields { id: street_id, ..street },
            number,
            suffix: text(self.suffix)?,
            citycode: citycode(&with_leading_zero(cell(record, Some(self.citycode))))
                .ok_or(RowFault::Town)?,
            town: name(self.town, RowFault::Town)?,
            postal_town: text(self.postal_town)?,
            position: if is_unplaced { None } else { Some(point(lon, lat).ok_or(RowFault::Position)?) },
            is_entrance: cell(record, self.position_type) == ENTRANCE,
            ban_ids,
        })
    }
}

/// The ids of an address and of its street. `key` is the file's own id for the address.
///
/// A Base Adresse Locale may have no key, or the same `xxxx` in the keys of many streets. The lasting ids then stand in.
/// Without those, `xxxx` is followed by a hash of what tells the street apart, and the new id is kept in `buffer`.
fn ids<'a>(
    key: &'a str,
    lasting: &BanIds<'a>,
    street: &StreetFields,
    buffer: &'a mut String,
) -> Option<[&'a str; 2]> {
    let lacks_code =
        |id: &str| id.split_once('_').is_some_and(|(_, code)| code.eq_ignore_ascii_case(NO_STREET_CODE));
    match street_id(key) {
        Some(id) if !lacks_code(id) => Some([key, id]),
        _ if !lasting.street.is_empty() => Some([lasting.address, lasting.street]),
        Some(id) => {
            let former =
                if street.former_citycode.is_empty() { street.former_town } else { street.former_citycode };
            let hash = crc32fast::hash(format!("{}{SEPARATOR}{former}", street.name).as_bytes());
            let end = &key[id.len()..];
            *buffer = format!("{id}{hash:08x}{end}");
            Some([buffer, &buffer[..buffer.len() - end.len()]])
        }
        None => None,
    }
}

/// An address's id up to its second `_`.
fn street_id(id: &str) -> Option<&str> {
    let (commune, rest) = id.split_once('_')?;
    let street = rest.split('_').next()?;
    (!commune.is_empty() && !street.is_empty()).then(|| &id[..commune.len() + 1 + street.len()])
}

/// `Rue Haute` for `Rue Haute (Marans)`, which is how a merged commune tells its twin streets apart.
fn without_former_town<'a>(street: &'a str, former_town: &str) -> &'a str {
    let bare = || street.strip_suffix(')')?.strip_suffix(former_town)?.strip_suffix(" (");
    bare().unwrap_or(street)
}

fn number(text: &str) -> Result<Option<u32>, RowFault> {
    match without_decimal(text).parse() {
        Ok(NO_NUMBER) => Ok(None),
        Ok(number @ ..NO_NUMBER) => Ok(Some(number)),
        _ => Err(RowFault::Number),
    }
}

fn citycode(text: &str) -> Option<[u8; 5]> {
    let mut code: [u8; 5] = text.as_bytes().try_into().ok()?;
    code.make_ascii_uppercase();
    Citycode::new(str::from_utf8(&code).ok()?).map(|_| code)
}

/// With decimal points or commas.
fn point(lon: &str, lat: &str) -> Option<Point> {
    let degrees = |text: &str| text.parse().or_else(|_| text.replace(',', ".").parse()).ok();
    Point::from_degrees(degrees(lon)?, degrees(lat)?)
}
