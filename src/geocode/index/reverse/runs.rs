//! The spatial index: an R-tree whose leaves are runs of houses.
//!
//! Neighbouring numbers stand close together, so a run's box is small, and the tree is a tenth of the size of one
//! with a leaf for each house.

use bytemuck::{Pod, Zeroable};
use geo_index::indices::MutableIndices;
use geo_index::rtree::sort::{Sort, SortParams};
use geo_index::rtree::{DEFAULT_RTREE_NODE_SIZE, Node, RTreeBuilder, RTreeIndex, RTreeRef};

use crate::geocode::index::format::{Bounds, Point};
use crate::geocode::index::reader::Streets;

const NODE_SIZE: usize = DEFAULT_RTREE_NODE_SIZE as usize;

/// Up to [`Self::HOUSES`] successive houses of a street, or else a lieu-dit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct HouseRun {
    pub town: u32,
    pub street: u32,
    /// Among the street's own. [`Self::LOCALITY`] for a place with no numbers.
    pub first_house: u32,
}

impl HouseRun {
    pub const HOUSES: usize = 16;
    pub const LOCALITY: u32 = u32::MAX;
}

/// The runs of a town, each with the box that holds it.
pub fn runs(town: u32, streets: &Streets) -> Vec<(HouseRun, Bounds)> {
    let mut runs = Vec::new();
    for whole in streets.wholes() {
        let run = |street: usize, first_house: u32| HouseRun { town, street: street as u32, first_house };
        // The first part is the largest.
        if streets.houses(whole.start).is_empty() {
            runs.push((run(whole.start, HouseRun::LOCALITY), streets.get(whole.start).centre.into()));
        }
        for part in whole {
            for (index, houses) in streets.houses(part).chunks(HouseRun::HOUSES).enumerate() {
                let bounds = houses.iter().map(|house| house.position.into()).reduce(Bounds::union);
                runs.extend(bounds.map(|bounds| (run(part, (index * HouseRun::HOUSES) as u32), bounds)));
            }
        }
    }
    runs
}

/// The bytes of an R-tree in Flatbush's format. Its leaves give places in `runs`, which this reorders.
pub fn tree(runs: &mut [(HouseRun, Bounds)]) -> Vec<u8> {
    pack(runs);
    let mut tree = RTreeBuilder::<i32>::new(runs.len() as u32);
    for &mut (_, Bounds { min, max }) in runs {
        tree.add(min.lon, min.lat, max.lon, max.lat);
    }
    tree.finish::<AsPacked>().into_inner()
}

/// Orders runs so that the nodes of each level hardly overlap: halves them across their longer side, between two nodes.
///
/// The library's Hilbert order has 16 bits for the whole extent. With the overseas territories in it, that is 400 m.
fn pack(runs: &mut [(HouseRun, Bounds)]) {
    if runs.len() <= NODE_SIZE {
        return;
    }
    let Some(all) = runs.iter().map(|&(_, bounds)| bounds).reduce(Bounds::union) else { return };
    let runs_per_node = NODE_SIZE.pow((runs.len() - 1).ilog(NODE_SIZE));
    let middle = runs.len().div_ceil(runs_per_node) / 2 * runs_per_node;
    let is_wide = all.max.lon.abs_diff(all.min.lon) > all.max.lat.abs_diff(all.min.lat);
    runs.select_nth_unstable_by_key(middle, |&(_, Bounds { min, max })| {
        if is_wide { min.lon.midpoint(max.lon) } else { min.lat.midpoint(max.lat) }
    });
    let (first, second) = runs.split_at_mut(middle);
    pack(first);
    pack(second);
}

/// Keeps the order that [`pack`] gave.
struct AsPacked;

impl Sort<i32> for AsPacked {
    fn sort(_: &mut SortParams<i32>, _: &mut [i32], _: &mut MutableIndices) {}
}

/// Whether `bytes` have the shape of a tree over so many `runs`. On others, the library panics or goes round in circles.
pub fn is_sound_tree(bytes: &[u8], runs: usize) -> bool {
    /// The library counts places in a tree by the edges of its boxes.
    const EDGES: usize = 4;
    let sizes = [&DEFAULT_RTREE_NODE_SIZE.to_le_bytes()[..], &(runs as u32).to_le_bytes()].concat();
    if bytes.get(2..8) != Some(&sizes) {
        return false;
    }
    let Ok(tree) = RTreeRef::<i32>::try_new(&bytes) else { return false };
    let level_starts = [&[0], tree.level_bounds()].concat();
    level_starts.windows(3).all(|starts| {
        let parents = starts[1] / EDGES..starts[2] / EDGES;
        let first_children = (starts[0]..starts[1]).step_by(NODE_SIZE * EDGES);
        parents.map(|parent| tree.indices().get(parent)).eq(first_children)
    })
}

/// The box that holds all the runs under a node.
#[inline]
pub fn bounds_of(node: &Node<i32, impl RTreeIndex<i32>>) -> Bounds {
    Bounds {
        min: Point { lon: node.min_x(), lat: node.min_y() },
        max: Point { lon: node.max_x(), lat: node.max_y() },
    }
}
