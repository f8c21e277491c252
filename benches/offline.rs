//! Off-policy estimates from a CSV log, beside the time that the csv crate takes to read it.

mod common;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use manyarms::data::{LogColumns, LogReader, TargetTable};
use manyarms::offline::{Evaluation, Probabilities, log_run};
use manyarms::{env::Bernoulli, env::DisjointLinear, linear::LinTs, mab::Thompson};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::fmt::Write;

const ROWS: u64 = 200_000;
const ITEMS: usize = 80;

/// A log of the four columns that are needed, and `others` that are not.
fn log(others: usize) -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = format!("item,position,click,propensity{}\n", ",other".repeat(others));
    for _ in 0..ROWS {
        let (item, position) = (rng.random_range(0..ITEMS), rng.random_range(0..3));
        let (click, propensity) = (u8::from(rng.random_bool(0.01)), rng.random_range(0.001..0.1));
        write!(text, "{item},{position},{click},{propensity:.6}").unwrap();
        (0..others).for_each(|_| write!(text, ",{}", rng.random_range(0..20)).unwrap());
        text.push('\n');
    }
    text
}

fn estimates(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (path, target) = (folder.path().join("log.csv"), folder.path().join("target.csv"));
    let rows: String = (0..ITEMS).map(|item| format!("{item},0.0125,0.0125,0.0125\n")).collect();
    std::fs::write(&target, format!("item,p0,p1,p2\n{rows}")).unwrap();
    let target = TargetTable::read(target, "item", "p").unwrap();
    let columns = LogColumns::new("item", "click", "propensity").with_context(["position"]);

    let mut group = common::group(criterion, "log by columns");
    group.throughput(Throughput::Elements(ROWS));
    for width in [4, 9] {
        std::fs::write(&path, log(width - 4)).unwrap();
        group.bench_function(BenchmarkId::new("csv alone", width), |bencher| {
            bencher.iter(|| {
                let mut reader = csv::Reader::from_path(&path).unwrap();
                let mut record = csv::StringRecord::new();
                while reader.read_record(&mut record).unwrap() {}
            });
        });
        group.bench_function(BenchmarkId::new("ips and snips", width), |bencher| {
            bencher.iter(|| {
                let mut reader = LogReader::<()>::open(&path, &columns).unwrap();
                let mut evaluation = Evaluation::new();
                while let Some(record) = reader.next_record().unwrap() {
                    let probabilities =
                        Probabilities { logged: record.probability, target: 0.0125 };
                    evaluation.add(record.feedback, probabilities).unwrap();
                }
                evaluation
            });
        });
        group.bench_function(BenchmarkId::new("all four", width), |bencher| {
            bencher.iter(|| target.evaluate(&path, &columns).unwrap());
        });
    }
}

/// Each round of such a log pays for one exact probability.
fn thompson_logs(criterion: &mut Criterion) {
    const ROUNDS: u64 = 1000;
    let mut group = common::group(criterion, "log of Thompson sampling");
    group.throughput(Throughput::Elements(ROUNDS));
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for arms in [2, 10, 100] {
        let mut env =
            Bernoulli::new((0..arms).map(|_| rng.random()).collect::<Vec<f64>>()).unwrap();
        group.bench_function(BenchmarkId::new("beta", arms), |bencher| {
            bencher.iter(|| log_run(&mut Thompson::bernoulli(arms)?, &mut env, ROUNDS, rng));
        });
        let mut env = DisjointLinear::random(arms, 5, 1.0, 0.5, rng).unwrap();
        group.bench_function(BenchmarkId::new("model per arm", arms), |bencher| {
            bencher.iter(|| log_run(&mut LinTs::disjoint(arms, 5)?, &mut env, ROUNDS, rng));
        });
    }
}

criterion_group!(benches, estimates, thompson_logs);
criterion_main!(benches);
