//! The GPU's host code, from weights and text to logits and tags, on the emulator in `tests/emulator`.

mod common;

use std::io::{BufRead, BufReader};

use common::random::{POSITIONS, Random};
use common::{EXAMPLE, Finished, emulated, finish};
use facteur::internal::encoder::cuda::CudaEncoder;
use facteur::internal::encoder::{Batch, Encoder, Reference, Weights, cpu};
use facteur::internal::training::LabelledRow;
use facteur::{Model, Parser};

fn check(weights: Weights, batch_tokens: usize, lengths: &[usize]) {
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch).unwrap();
    let found = CudaEncoder::new(0, &weights, batch_tokens).unwrap().forward(&batch).unwrap();
    common::assert_close(&found, &expected, 0.02);
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_shapes_match_the_reference_with_widths_and_tags_that_fill_no_tile() {
    check(Random::new().weights(2, 4, 64, 37, 1), 1024, &[1, 16, 17, 63, 2]);
    check(Random::new().weights(1, 8, 128, 100, 67), 1024, &[33, 1, 30]);
    check(Random::new().weights(1, 8, 128, 3072, 17), 1024, &[5, 9]);
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_batches_may_be_empty_or_full_or_past_the_budget() {
    let weights = Random::new().weights(1, 4, 64, 32, 3);
    for lengths in [&[][..], &[1; POSITIONS], &[3, POSITIONS, 300, 300]] {
        check(weights.clone(), 0, lengths);
    }
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_logits_do_not_depend_on_the_batch_the_slot_or_the_thread() {
    let gpu = CudaEncoder::new(0, &Random::new().weights(2, 4, 64, 64, 5), 256).unwrap();
    let batch = Random::new().batch(&[7, 40, 1, 18, 16, 3]);
    let alone = std::thread::scope(|scope| {
        let spawn = |alone: Batch| scope.spawn(|| gpu.forward(&{ alone }).unwrap());
        let threads: Vec<_> =
            batch.sequences().map(|sequence| Batch::from_iter([sequence])).map(spawn).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    assert!(alone == gpu.forward(&batch).unwrap());
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_built_in_models_give_the_tags_that_all_their_layers_give_on_the_cpu() {
    let texts: Vec<_> =
        common::fixture_rows::<LabelledRow>("traps.jsonl").into_iter().map(|row| row.text).collect();
    for model in [Model::small(), Model::base()].map(Result::unwrap) {
        let gpu = Parser::with_encoder(&model, Box::new(CudaEncoder::new(0, model.weights(), 1024).unwrap()));
        let cpu = Parser::with_encoder(&model, cpu::fastest(&model.weights().without_shortcuts()));
        let [gpu, cpu] = [gpu, cpu].map(|parser| parser.unwrap().parse_batch(&texts));
        for (gpu, cpu) in gpu.into_iter().map(Result::unwrap).zip(cpu.into_iter().map(Result::unwrap)) {
            assert_eq!(gpu.tokens, cpu.tokens);
            assert!((gpu.confidence - cpu.confidence).abs() < 0.01);
        }
    }
}

fn parse(flags: &[&str], fault: &str) -> Finished {
    finish(emulated(&["parse", EXAMPLE], fault).args(flags).env("RUST_LOG", "info"), b"")
}

/// What a server with `--device auto` logs, up to the line that says on which device it listens.
fn start_up_log(model: &str, fault: &str) -> String {
    let mut server =
        emulated(&["serve", "--listen", "127.0.0.1:0", "--model", model], fault).spawn().unwrap();
    let mut stderr = BufReader::new(server.stderr.take().unwrap());
    let mut log = String::new();
    while !log.contains("listening on") && stderr.read_line(&mut log).unwrap() > 0 {}
    server.kill().unwrap();
    server.wait().unwrap();
    log
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_auto_takes_a_gpu_that_passes_its_check_unless_the_job_is_small() {
    let log = start_up_log("small", "");
    assert!(log.contains("using cuda:0 (Emulated") && log.contains("device=\"cuda:0"), "{log}");
    let small_job = parse(&[], "");
    assert!(small_job.stdout.contains("1 rue de la victoire paris"));
    assert!(!small_job.stderr.contains("cuda"), "{}", small_job.stderr);
    assert!(parse(&["--device", "cuda"], "").stdout.contains("1 rue de la victoire paris"));
    assert!(parse(&["--device", "cuda:1"], "").stderr.contains("no device with that number"));
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_faults_at_start_up_send_auto_to_the_cpu_and_stop_cuda() {
    for (fault, model, cause) in [
        ("toolkit-stub", "small", "stubs"),
        ("old-driver", "small", "driver 525"),
        ("no-device", "small", "finds no device"),
        ("old-device", "small", "7.5"),
        ("", "odd", "hidden size"),
        ("out-of-memory:3", "small", "out of memory"),
        ("wrong-results", "small", "differ from the CPU's"),
        ("poisoned:1", "small", "illegal address"),
    ] {
        let log = start_up_log(model, fault);
        assert!(
            log.contains("using the CPU") && log.contains(cause) && log.contains("device=\"cpu"),
            "{log}"
        );
        let forced = parse(&["--model", model, "--device", "cuda"], fault);
        assert_eq!((forced.status, forced.stdout.as_str()), (1, ""), "{fault}");
        assert!(forced.stderr.starts_with("error: cannot use the GPU") && forced.stderr.contains(cause));
    }
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_faults_while_parsing_fail_the_run() {
    let finished = parse(&["--device", "cuda"], "poisoned:3");
    assert_eq!((finished.status, finished.stdout.as_str()), (1, ""));
    assert!(finished.stderr.contains("error: the device failed"), "{}", finished.stderr);
}

#[test]
#[ignore = "kernels/check runs it"]
fn emulated_lack_of_memory_at_any_allocation_is_an_error() {
    let runs =
        (1..100).map(|allocation| parse(&["--device", "cuda"], &format!("out-of-memory:{allocation}")));
    let failures: Vec<_> = runs.take_while(|finished| finished.status != 0).collect();
    // The weights, then each slot's buffers and pinned memory.
    assert!((20..99).contains(&failures.len()), "{} allocations", failures.len());
    for finished in failures {
        assert!(finished.status == 1 && finished.stderr.contains("out of memory"), "{}", finished.stderr);
    }
}
