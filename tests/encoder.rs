//! Holds the fast encoders to the reference, on random weights of any shape.

mod common;

use common::random::{POSITIONS, Random};
use facteur::internal::encoder::{Batch, Encoder, Reference, Sequence, Weights, cpu};
use half::f16;
use proptest::collection::vec;
use proptest::proptest;

fn check(weights: Weights, lengths: &[usize]) {
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch).unwrap();
    for encoder in cpu::all(&weights).into_iter().chain([cpu::portable::<true>(&weights)]) {
        let together = encoder.forward(&batch).unwrap();
        common::assert_close(&together, &expected, 5e-3);
        let alone: Vec<f32> = batch
            .sequences()
            .flat_map(|sequence| encoder.forward(&Batch::from_iter([sequence])).unwrap())
            .collect();
        assert!(together == alone, "{}: a sequence's logits depend on its batch", encoder.device());
    }
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn odd_shapes_and_ragged_batches_match_the_reference(
        layers in 1..3usize,
        heads in 1..5usize,
        head_size in 3..27usize,
        wide in 1..70usize,
        tags in 1..35usize,
        lengths in vec(1..40usize, 0..9),
    ) {
        check(Random::new().weights(layers, heads, heads * head_size, wide, tags), &lengths);
    }
}

#[test]
fn the_longest_sequence_matches_the_reference() {
    check(Random::new().weights(1, 2, 16, 16, 3), &[3, POSITIONS, 1]);
}

#[test]
fn a_hidden_size_past_256_matches_the_reference() {
    check(Random::new().weights(1, 5, 320, 64, 17), &[5, 9]);
}

#[test]
fn the_wide_shape_matches_the_reference() {
    check(Random::new().weights(6, 8, 128, 3072, 17), &[5, 9]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_widest_instructions_that_the_processor_has_are_chosen() {
    let expected = match (is_x86_feature_detected!("avx512vnni"), is_x86_feature_detected!("avx2")) {
        (true, _) => "cpu (avx512)",
        (_, true) => "cpu (avx2)",
        _ => "cpu (portable)",
    };
    assert_eq!(cpu::fastest(&Random::new().weights(1, 1, 1, 1, 1)).device(), expected);
}

#[test]
fn nothing_saturates_when_one_value_dwarfs_the_rest_or_all_are_equal() {
    let mut outlier = Random::new().weights(1, 4, 64, 64, 5);
    outlier.layers[0].expand.bias[7] = 30.0;
    outlier.layers[0].contract.weight[7] = f16::from_f32(8.0);
    check(outlier, &[9]);

    // Inputs and weights are parallel, so their sum of products is the largest there can be.
    let mut parallel = Random::new().weights(1, 4, 64, 3072, 5);
    parallel.layers[0].expand.weight.fill(f16::ZERO);
    parallel.layers[0].expand.bias.fill(2.0);
    parallel.layers[0].contract.weight[..3072].fill(f16::from_f32(0.001));
    check(parallel, &[9]);
}

#[test]
fn a_sequence_that_overflows_spoils_neither_its_neighbours_nor_later_batches() {
    let mut weights = Random::new().weights(2, 2, 16, 16, 3);
    weights.position_embeddings[20 * 16] = f32::INFINITY;
    let sequence = |ids: &'static [u32]| Sequence { ids, types: &[] };
    let clean = Batch::from_iter([sequence(&[1; 5])]);
    let mixed = Batch::from_iter([sequence(&[2; 21]), sequence(&[1; 5]), sequence(&[2; 21])]);
    for encoder in cpu::all(&weights) {
        let alone = encoder.forward(&clean).unwrap();
        let together = encoder.forward(&mixed).unwrap();
        assert!(together[0].is_nan() && together[21 * 3..26 * 3] == alone, "{}", encoder.device());
        assert_eq!(encoder.forward(&clean).unwrap(), alone);
    }
}
