//! The map projections that French law prescribes, in which the BAN gives `x` and `y`.

use std::sync::LazyLock;

use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

const LAMBERT_93: &str = "+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +x_0=700000 +y_0=6600000";
const OVERSEAS: [(&[&str], &str); 5] = [
    (&["971", "972", "977", "978"], "+proj=utm +zone=20"),
    (&["973"], "+proj=utm +zone=22"),
    (&["974"], "+proj=utm +zone=40 +south"),
    (&["975"], "+proj=utm +zone=21"),
    (&["976"], "+proj=utm +zone=38 +south"),
];

/// In metres, to the centimetre. `None` for a territory that has no single projection.
pub fn legal_coordinates(department: &str, lon: f64, lat: f64) -> Option<(f64, f64)> {
    static DEGREES: LazyLock<Option<Proj>> = LazyLock::new(|| projection("+proj=longlat"));
    static IN_EUROPE: LazyLock<Option<Proj>> = LazyLock::new(|| projection(LAMBERT_93));
    static ELSEWHERE: LazyLock<[Option<Proj>; OVERSEAS.len()]> =
        LazyLock::new(|| OVERSEAS.map(|(_, definition)| projection(definition)));

    let legal = match OVERSEAS.iter().position(|(departments, _)| departments.contains(&department)) {
        Some(index) => &ELSEWHERE[index],
        None if department.len() == 2 => &IN_EUROPE,
        None => return None,
    };
    let (x, y) = transform_xy(DEGREES.as_ref()?, legal.as_ref()?, lon.to_radians(), lat.to_radians()).ok()?;
    let rounded = |metres: f64| (metres * 100.0).round() / 100.0;
    Some((rounded(x), rounded(y)))
}

fn projection(definition: &str) -> Option<Proj> {
    Proj::from_proj_string(&format!("{definition} +ellps=GRS80")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_projection_has_its_origin_where_its_definition_says() {
        assert_eq!(legal_coordinates("2A", 3.0, 46.5), Some((700_000.0, 6_600_000.0)));
        for (department, meridian, y) in [
            ("971", -63.0, 0.0),
            ("973", -51.0, 0.0),
            ("974", 57.0, 1e7),
            ("975", -57.0, 0.0),
            ("976", 45.0, 1e7),
        ] {
            assert_eq!(legal_coordinates(department, meridian, 0.0), Some((500_000.0, y)), "{department}");
        }
        assert_eq!(legal_coordinates("987", -149.5, -17.5), None);
    }
}
