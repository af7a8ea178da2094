//! Holds the fast encoders to the reference, on random weights of any shape.

// This part alone, so that `tests/arm` can build the file with no command.
#[path = "common/random.rs"]
mod random;

use facteur::internal::encoder::{Batch, Encoder, Reference, Sequence, Shortcuts, Weights, cpu};
use half::f16;
use proptest::collection::vec;
use proptest::proptest;
use random::{POSITIONS, Random, assert_close, seeded};

fn check(weights: Weights, lengths: &[usize]) {
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch).unwrap();
    for encoder in cpu::all(&weights) {
        assert_close(&forward_both_ways(&*encoder, &batch), &expected, 5e-3);
    }
}

/// The logits of a batch, which must be those that each of its sequences gets alone.
fn forward_both_ways(encoder: &dyn Encoder, batch: &Batch) -> Vec<f32> {
    let together = encoder.forward(batch).unwrap();
    let alone: Vec<f32> = batch
        .sequences()
        .flat_map(|sequence| encoder.forward(&Batch::from_iter([sequence])).unwrap())
        .collect();
    assert!(together == alone, "{}: a sequence's logits depend on its batch", encoder.device());
    together
}

fn in_int8(weights: Weights) -> Weights {
    Weights { shortcuts: Shortcuts { is_int8: true, exit_confidence: None }, ..weights }
}

/// A value near the middle of two integers may be rounded either way, so a few logits may be far off.
fn check_int8(weights: Weights, lengths: &[usize]) {
    let weights = in_int8(weights);
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch).unwrap();
    for encoder in cpu::all(&weights) {
        let found = forward_both_ways(&*encoder, &batch);
        assert_close(&found, &expected, 0.2);
        let same = found.iter().zip(&expected).filter(|&(found, expected)| (found - expected).abs() < 1e-3);
        assert!(3 * same.count() >= 2 * found.len(), "{} rounds otherwise", encoder.device());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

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

    #[test]
    fn odd_shapes_in_int8_match_the_reference(heads in 1..4usize, head_size in 3..18usize, wide in 1..70usize) {
        check_int8(Random::new().weights(1, heads, heads * head_size, wide, 19), &[3, 17, 1, 9, 12, 5, 8]);
    }
}

#[test]
fn each_sequence_leaves_after_the_layer_that_the_reference_leaves_after() {
    let mut weights = Random::new().weights(3, 2, 16, 16, 3);
    // Enough to fill the group of a later layer before the batch ends.
    let lengths: Vec<_> = (0..400).map(|index| 1 + index % 7).chain([300, 2]).collect();
    let batch = Random::new().batch(&lengths);
    let after = |layers: usize| {
        let shorter = Weights { layers: weights.layers[..layers].to_vec(), ..weights.clone() };
        Reference(shorter).forward(&batch).unwrap()
    };
    let by_layer = [1, 2, 3].map(after);
    weights.shortcuts.exit_confidence = Some(0.4);
    let found = Reference(weights.clone()).forward(&batch).unwrap();
    for logits in by_layer {
        assert!(found.iter().zip(logits).filter(|&(&found, logit)| found == logit).count() > 30);
    }
    check(weights, &lengths);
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
#[cfg(target_arch = "aarch64")]
fn arm_gets_neon_and_its_dot_product_where_it_has_one() {
    let weights = Random::new().weights(1, 1, 1, 1, 1);
    assert_eq!(cpu::fastest(&weights).device(), "cpu (neon)");
    let has_dot_product = std::arch::is_aarch64_feature_detected!("dotprod");
    assert_eq!(cpu::fastest(&in_int8(weights)).device() == "cpu (neon)", has_dot_product);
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
    check(parallel.clone(), &[9]);
    check_int8(parallel, &[9; 5]);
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
