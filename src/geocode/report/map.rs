//! Plots positions, with no map tiles: one panel for mainland France, and one for each overseas territory.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use crate::country::france::departments::department_of_citycode;
use crate::country::france::outline::OUTLINES;
use crate::geocode::Position;

/// A panel's size, and the margin within it, in the units of its SVG.
pub const WIDTH: f64 = 480.0;
pub const HEIGHT: f64 = 360.0;
const MARGIN: f64 = 24.0;
/// Positions are rounded to a grid that starts at about 10 m, and is made coarser whenever it has too many dots.
const FINEST_GRID: f64 = 1e-4;
const MOST_DOTS: usize = 100_000;
/// The outline is rough, so it is drawn only in a view of this many degrees or more.
const OUTLINE_DEGREES: f64 = 2.0;
const NAMED_TOWNS: usize = 8;
const KM_PER_DEGREE: f64 = 111.2;

#[derive(Default)]
pub struct Map {
    /// By overseas department. Mainland France and Corsica have an empty key.
    territories: BTreeMap<String, Territory>,
}

#[derive(Default)]
struct Territory {
    /// How many times the grid's step has been doubled.
    coarseness: i32,
    dots: HashSet<Dot>,
    /// Each town's rows, and its first position.
    towns: HashMap<String, (usize, [f64; 2])>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dot {
    /// Longitude and latitude, in steps of the grid.
    cell: [i32; 2],
    is_trusted: bool,
}

/// The paths are SVG's.
pub struct Panel {
    /// Its code, or nothing for mainland France.
    pub overseas_department: String,
    pub outline: String,
    pub trusted: String,
    pub untrusted: String,
    pub towns: Vec<(String, [i32; 2])>,
    pub scale_km: f64,
    pub scale_width: i32,
}

/// From longitude and latitude to a panel's units.
struct View {
    centre: [f64; 2],
    units_per_degree: [f64; 2],
}

impl Map {
    pub fn add(&mut self, position: &Position, is_trusted: bool) {
        let overseas = department_of_citycode(&position.citycode).filter(|code| code.len() == 3);
        let territory = self.territories.entry(overseas.unwrap_or_default().to_owned()).or_default();
        let point = [position.lon, position.lat];
        territory.towns.entry(position.town.clone()).or_insert((0, point)).0 += 1;
        let cell = point.map(|degrees| (degrees / territory.step()).floor() as i32);
        territory.dots.insert(Dot { cell, is_trusted });
        if territory.dots.len() > MOST_DOTS {
            territory.coarseness += 1;
            let halve = |dot: &Dot| Dot { cell: dot.cell.map(|steps| steps.div_euclid(2)), ..*dot };
            territory.dots = territory.dots.iter().map(halve).collect();
        }
    }

    pub fn panels(&self) -> Vec<Panel> {
        self.territories.iter().map(|(department, territory)| territory.panel(department)).collect()
    }
}

impl Territory {
    fn step(&self) -> f64 {
        FINEST_GRID * 2f64.powi(self.coarseness)
    }

    fn point(&self, dot: &Dot) -> [f64; 2] {
        dot.cell.map(|steps| (f64::from(steps) + 0.5) * self.step())
    }

    fn panel(&self, department: &str) -> Panel {
        let points = self.dots.iter().map(|dot| self.point(dot));
        let mut view = View::around(points.clone());
        let mut outline = String::new();
        if department.is_empty() && HEIGHT / view.units_per_degree[1] >= OUTLINE_DEGREES {
            view = View::around(points.chain(OUTLINES.into_iter().flatten().copied()));
            let closed = |shape: &[[f64; 2]]| {
                format!("M{}Z", path(shape.iter().map(|&point| view.project(point)), "", ""))
            };
            outline = OUTLINES.map(closed).concat();
        }
        let dots = |is_trusted| {
            let of_kind = self.dots.iter().filter(|dot| dot.is_trusted == is_trusted);
            let distinct: BTreeSet<_> = of_kind.map(|dot| view.project(self.point(dot))).collect();
            path(distinct, "M", "h0")
        };
        let units_per_km = view.units_per_degree[1] / KM_PER_DEGREE;
        let scale_km = 10f64.powf((WIDTH / 3.0 / units_per_km).log10().floor());
        Panel {
            overseas_department: department.to_owned(),
            outline,
            trusted: dots(true),
            untrusted: dots(false),
            towns: self.named_towns(&view),
            scale_km,
            scale_width: (scale_km * units_per_km) as i32,
        }
    }

    /// Those with most rows, as long as their names do not overlap.
    fn named_towns(&self, view: &View) -> Vec<(String, [i32; 2])> {
        let mut towns: Vec<_> = self.towns.iter().collect();
        towns.sort_by_key(|&(name, &(rows, _))| (std::cmp::Reverse(rows), name));
        let mut named = Vec::<(String, [i32; 2])>::new();
        for (name, &(_, point)) in towns {
            let [x, y] = view.project(point);
            let is_clear =
                named.iter().all(|(_, other)| x.abs_diff(other[0]) > 90 || y.abs_diff(other[1]) > 14);
            if is_clear && named.len() < NAMED_TOWNS {
                named.push((name.clone(), [x, y]));
            }
        }
        named
    }
}

impl View {
    fn around(points: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let [(west, east), (south, north)] = [0, 1].map(|axis| {
            let values = points.clone().map(|point| point[axis]);
            values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
        });
        let centre = [west.midpoint(east), south.midpoint(north)];
        // A degree of longitude is shorter away from the equator.
        let narrowing = centre[1].to_radians().cos();
        let degrees_per_unit = ((east - west) * narrowing / (WIDTH - 2.0 * MARGIN))
            .max((north - south) / (HEIGHT - 2.0 * MARGIN))
            .max(FINEST_GRID / 2.0);
        Self { centre, units_per_degree: [narrowing / degrees_per_unit, 1.0 / degrees_per_unit] }
    }

    fn project(&self, [lon, lat]: [f64; 2]) -> [i32; 2] {
        let x = WIDTH / 2.0 + (lon - self.centre[0]) * self.units_per_degree[0];
        let y = HEIGHT / 2.0 - (lat - self.centre[1]) * self.units_per_degree[1];
        [x.round() as i32, y.round() as i32]
    }
}

fn path(points: impl IntoIterator<Item = [i32; 2]>, before: &str, after: &str) -> String {
    points.into_iter().fold(String::new(), |mut path, [x, y]| {
        write!(path, "{before}{x},{y}{after} ").ok();
        path
    })
}
