//! Each kernel and the forward pass, on every instruction set that the processor has, then the whole parser.

use std::cell::RefCell;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use facteur::internal::encoder::cpu::attention::Attention;
use facteur::internal::encoder::cpu::linear::PackedLinear;
use facteur::internal::encoder::cpu::math::gelu;
use facteur::internal::encoder::cpu::norm::normalise;
use facteur::internal::encoder::cpu::operand::Operand;
use facteur::internal::encoder::cpu::sets::{WithSimd, on_each_set};
use facteur::internal::encoder::cpu::simd::{LANES, Simd};
use facteur::internal::encoder::{Batch, Encoder, Reference, Weights, cpu};
use facteur::{Model, Parser};

fn texts() -> Vec<String> {
    facteur::internal::server::built_in_texts().into_iter().cycle().take(64).collect()
}

/// On one tile of tokens, with the default model's shapes.
fn kernels_on<S: Simd>(simd: S, weights: &Weights, criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(S::DEVICE);
    group.throughput(Throughput::Elements(LANES as u64));
    let layer = &weights.layers[0];
    let mut states: Vec<_> = (0..weights.hidden).map(|column| simd.splat((column as f32).sin())).collect();
    let mut operand = Operand::new(simd);
    let mut wide = vec![simd.splat(0.0); layer.expand.outputs()];

    group.bench_function("scale to integers", |bencher| {
        bencher.iter(|| _ = black_box(operand.set(simd, &states)))
    });
    let expand = PackedLinear::new(simd, &layer.expand, 1.0);
    let operand = operand.set(simd, &states);
    group.bench_function("product", |bencher| {
        bencher.iter(|| {
            expand.apply(
                operand,
                black_box(wide.iter_mut()),
                #[inline(always)]
                |place, output| *place = output,
            )
        });
    });
    group.bench_function("product and gelu", |bencher| {
        bencher.iter(|| {
            expand.apply(
                operand,
                black_box(wide.iter_mut()),
                #[inline(always)]
                |place, output| *place = gelu(simd, output),
            )
        });
    });
    group.bench_function("norm", |bencher| {
        bencher.iter(|| normalise(simd, &layer.output_norm, black_box(&mut states)))
    });
    let mut attention = Attention::new(weights.hidden, weights.heads);
    attention.make_room(simd, LANES);
    group.bench_function("attention", |bencher| bencher.iter(|| attention.apply(simd, black_box(0..LANES))));
}

struct Kernels<'a>(&'a Weights, RefCell<&'a mut Criterion>);

impl WithSimd for Kernels<'_> {
    type Output = ();

    fn run(&self, simd: impl Simd) {
        kernels_on(simd, self.0, &mut self.1.borrow_mut());
    }
}

fn kernels(criterion: &mut Criterion) {
    let model = Model::small().unwrap();
    on_each_set::<true, _>(&Kernels(model.weights(), RefCell::new(criterion))).for_each(drop);
}

fn models(criterion: &mut Criterion) {
    for model in [Model::small(), Model::base()].map(Result::unwrap) {
        let parser = Parser::new(&model).unwrap();
        let texts = texts();
        let mut group = criterion.benchmark_group(&parser.info().name);
        group.throughput(Throughput::Elements(texts.len() as u64)).sample_size(20);
        let encoded: Vec<_> = texts.iter().map(|text| parser.encode(text.into(), None).unwrap()).collect();
        let batch: Batch = encoded.iter().map(|text| text.sequence()).collect();
        let reference: Box<dyn Encoder> = Box::new(Reference(model.weights().clone()));
        for encoder in cpu::all(model.weights()).into_iter().chain([reference]) {
            group.bench_function(format!("forward, {}", encoder.device()), |bencher| {
                bencher.iter(|| encoder.forward(&batch))
            });
        }
        group.bench_function("tokenize", |bencher| {
            bencher.iter(|| texts.iter().map(|text| parser.encode(text.into(), None)).collect::<Vec<_>>())
        });
        group.bench_function("parse_batch", |bencher| bencher.iter(|| parser.parse_batch(&texts)));
    }
}

criterion_group!(benches, kernels, models);
criterion_main!(benches);
