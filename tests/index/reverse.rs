use facteur::geocode::{Coordinates, Filters, Geocoder, Kind, ReverseOptions};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::seeded;
use crate::{BASE, geocoder};

/// Each town's INSEE code, postcodes, and a point in it. The first two overlap.
const TOWNS: [(&str, [&str; 2], f64, f64); 4] = [
    ("75101", ["75001", "75002"], 48.86, 2.34),
    ("92026", ["92400", "92401"], 48.87, 2.33),
    ("98818", ["98800", "98801"], -22.27, 166.45),
    ("98613", ["98600", "98601"], -13.28, -176.17),
];

#[derive(Debug)]
struct Row {
    id: String,
    citycode: &'static str,
    postcode: &'static str,
    lat: f64,
    lon: f64,
}

/// By the chord between the two points, which is not the formula that the library uses.
fn metres(a: (f64, f64), b: (f64, f64)) -> f64 {
    let in_space = |(lat, lon): (f64, f64)| {
        let (lat, lon) = (lat.to_radians(), lon.to_radians());
        [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
    };
    let chord = in_space(a).iter().zip(in_space(b)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    2.0 * 6_371_008.8 * (chord / 2.0).asin()
}

/// Millionths of a degree, on scales from a few centimetres, where many points are equal, to ten kilometres.
fn offset() -> impl Strategy<Value = (f64, f64)> {
    let scaled = |limit: i32| (-limit..=limit, -limit..=limit);
    prop_oneof![scaled(2), scaled(1_000), scaled(100_000)]
        .prop_map(|(a, b)| (f64::from(a) / 1e6, f64::from(b) / 1e6))
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    vec((0..TOWNS.len(), 0..12, 0..2usize, offset()), 1..1500).prop_map(|drawn| {
        let row =
            |(number, (town, street, part, (north, east))): (usize, (usize, i32, usize, (f64, f64)))| {
                let (citycode, postcodes, lat, lon) = TOWNS[town];
                let id = format!("{citycode}_{street:04}_{number:05}");
                Row { id, citycode, postcode: postcodes[part], lat: lat + north, lon: lon + east }
            };
        drawn.into_iter().enumerate().map(row).collect()
    })
}

fn index_of(rows: &[Row]) -> Geocoder {
    let mut csv = "id;numero;nom_voie;code_postal;code_insee;nom_commune;lon;lat\n".to_owned();
    for Row { id, citycode, postcode, lat, lon } in rows {
        csv +=
            &format!("{id};{};Rue {};{postcode};{citycode};Ville;{lon:.6};{lat:.6}\n", &id[11..], &id[6..10]);
    }
    geocoder(&csv)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_nearest_places_are_those_of_a_plain_scan(
        rows in rows(),
        queries in vec((0..TOWNS.len(), offset(), 1..40usize, prop_oneof![Just(1e4), 0.0..300.0], 0..5), 40),
    ) {
        let geocoder = index_of(&rows);
        for (town, (north, east), limit, radius, filter) in queries {
            let point = (TOWNS[town].2 + north, TOWNS[town].3 + east);
            let mut filters = Filters::default();
            // Each kind's id is the start of an address's.
            let mut id_length = "75101_0000_00000".len();
            match filter {
                1 => filters.postcodes = vec!["75002".into(), "98800".into()],
                2 => filters.citycodes = vec!["75056".into()],
                3 => (filters.kinds, id_length) = (vec![Kind::Street], "75101_0000".len()),
                4 => (filters.kinds, id_length) = (vec![Kind::Municipality], "75101".len()),
                _ => {}
            }
            let mut scanned: Vec<_> = rows
                .iter()
                .filter(|row| filter != 1 || ["75002", "98800"].contains(&row.postcode))
                .filter(|row| filter != 2 || row.citycode == "75101")
                .map(|row| (metres(point, (row.lat, row.lon)), &row.id[..id_length]))
                .filter(|&(distance, _)| distance <= radius)
                .collect();
            scanned.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut seen = std::collections::HashSet::new();
            scanned.retain(|&(_, id)| seen.insert(id));

            let options = ReverseOptions { limit, radius, filters, ..Default::default() };
            let found = geocoder.reverse(Coordinates::new(point.0, point.1).unwrap(), &options).unwrap();
            prop_assert!(found.is_complete);
            prop_assert_eq!(found.features.len(), limit.min(scanned.len()));
            for (feature, (expected, _)) in found.features.iter().zip(&scanned) {
                // Places that are as near may come in any order, but each only once.
                let id = feature.id();
                let (own, _) = scanned.iter().find(|(_, other)| *other == id).unwrap();
                prop_assert!(seen.remove(id.as_str()));
                prop_assert!((own - expected).abs() < 1e-6 && (feature.distance.unwrap() - own).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn a_feature_has_the_properties_of_addoks() {
    let geocoder = geocoder(BASE);
    let nearest = |lat, lon, kinds: &[Kind]| {
        let options = ReverseOptions {
            filters: Filters { kinds: kinds.into(), ..Default::default() },
            ..Default::default()
        };
        geocoder.reverse(Coordinates::new(lat, lon).unwrap(), &options).unwrap().features[0]
    };
    let paris = nearest(48.8402, 2.291, &[]);
    assert_eq!(
        [&paris.label(), &paris.name(), &paris.number(), paris.district, &paris.context()],
        [
            "12 Rue des Amandiers Bleus 75015 Paris",
            "12 Rue des Amandiers Bleus",
            "12",
            "Paris 15e Arrondissement",
            "75, Paris, Île-de-France"
        ]
    );
    assert_eq!((paris.distance.unwrap().round(), paris.town_addresses().unwrap()), (9.0, 2));
    assert_eq!(paris.importance().unwrap(), (3f64.ln_1p() + 1f64.ln_1p()) / 20.0);
    let marans = nearest(47.69, -0.868, &[]);
    assert_eq!([marans.former_town, marans.former_citycode], ["Marans", "49187"]);
    assert_eq!(nearest(-20.88, 55.45, &[]).context(), "974, La Réunion");
    assert_eq!(nearest(48.03, -1.747, &[Kind::Locality]).label(), "Les Quatre Vents 35170 Bruz");
    assert_eq!(nearest(48.03, -1.747, &[]).kind, Kind::HouseNumber);
}

#[test]
fn a_search_stops_within_its_steps_and_says_so() {
    let geocoder = geocoder(BASE);
    let point = Coordinates::new(49.18, -0.369).unwrap();
    let search = |max_steps| {
        geocoder.reverse(point, &ReverseOptions { limit: 5, max_steps, ..Default::default() }).unwrap()
    };
    let needed = search(usize::MAX).steps;
    for max_steps in 0..=needed {
        let found = search(max_steps);
        assert!(found.steps <= max_steps);
        assert_eq!(found.is_complete, max_steps == needed);
    }
}
