//! The spatial index: an R-tree whose leaves are runs of houses.
//!
//! Neighbouring numbers stand close together, so a run's box is small, and the tree is a tenth of the size of one
//! with a leaf for each house.

use bytemuck::{Pod, Zeroable};
use geo_index::rtree::sort::HilbertSort;
use geo_index::rtree::{Node, RTreeBuilder, RTreeIndex};

use crate::geocode::index::format::{Bounds, Point};
use crate::geocode::index::reader::Streets;

/// The tree's coordinates lack this many low bits, since it adds and subtracts them in 32 bits.
const DROPPED_BITS: u32 = 2;

/// Up to [`Self::HOUSES`] successive houses of a street, or else a lieu-dit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub town: u32,
    pub street: u32,
    /// Among the street's own. [`Self::LOCALITY`] for a place with no numbers.
    pub first_house: u32,
}

impl Run {
    pub const HOUSES: usize = 16;
    pub const LOCALITY: u32 = u32::MAX;
}

/// The runs of a town, each with the box that holds it.
pub fn runs(town: u32, streets: &Streets) -> Vec<(Run, Bounds)> {
    let mut runs = Vec::new();
    for whole in streets.wholes() {
        let run = |street: usize, first_house: u32| Run { town, street: street as u32, first_house };
        // The first part is the largest.
        if streets.houses(whole.start).is_empty() {
            runs.push((run(whole.start, Run::LOCALITY), streets.get(whole.start).centre.into()));
        }
        for part in whole {
            for (index, houses) in streets.houses(part).chunks(Run::HOUSES).enumerate() {
                let bounds = houses.iter().map(|house| house.position.into()).reduce(Bounds::union);
                runs.extend(bounds.map(|bounds| (run(part, (index * Run::HOUSES) as u32), bounds)));
            }
        }
    }
    runs
}

/// The bytes of an R-tree in Flatbush's format. Its leaves give places in `runs`.
pub fn tree(runs: &[(Run, Bounds)]) -> Vec<u8> {
    let mut tree = RTreeBuilder::<i32>::new(runs.len() as u32);
    for (_, Bounds { min, max }) in runs {
        let [min_x, min_y, max_x, max_y] =
            [min.lon, min.lat, max.lon, max.lat].map(|unit| unit >> DROPPED_BITS);
        tree.add(min_x, min_y, max_x, max_y);
    }
    tree.finish::<HilbertSort>().into_inner()
}

/// A box that holds all the runs under a node.
#[inline]
pub fn bounds_of(node: &Node<i32, impl RTreeIndex<i32>>) -> Bounds {
    let low = |coordinate: i32| coordinate << DROPPED_BITS;
    let high = |coordinate: i32| low(coordinate) | ((1 << DROPPED_BITS) - 1);
    Bounds {
        min: Point { lon: low(node.min_x()), lat: low(node.min_y()) },
        max: Point { lon: high(node.max_x()), lat: high(node.max_y()) },
    }
}
