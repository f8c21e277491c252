//! What must hold of every policy's saved state.

use super::{Saveable, play, rng};
use manyarms::{Environment, Policy};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

const ROUNDS_BEFORE: usize = 37;
const ROUNDS_AFTER: usize = 100;
const EXTREME_ROUNDS: usize = 4;
const REPEATS: usize = 11;
const MUTATIONS: usize = 100;

/// Saved in mid-run and loaded, the policy goes on bit for bit. A damaged form is an error or plays
/// on without a panic. The file that an earlier release saved opens and plays on. So does a
/// state that extreme feedback has led to.
pub fn keeps_saved_state<P, E>(name: &str, mut policy: P, mut env: E)
where
    P: Policy<Action: PartialEq + Debug, Feedback: Any> + Saveable,
    E: Environment<Context = P::Context, Action = P::Action, Feedback = P::Feedback> + Clone,
{
    let mut rng = rng(2);
    play(&mut policy, &mut env, ROUNDS_BEFORE, &mut rng).unwrap();
    let play_on = |policy: &mut P, rounds| play(policy, &mut env.clone(), rounds, &mut rng.clone());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.bin");
    expect(name, manyarms::save(&policy, &path));
    let text = expect(name, ron::to_string(&policy));
    let bytes = expect(name, postcard::to_extend(&policy, Vec::new()));

    let choices = play_on(&mut policy, ROUNDS_AFTER).unwrap();
    let end = lasting(&ron::to_string(&policy).unwrap());
    for mut loaded in [expect(name, manyarms::load(&path)), expect(name, ron::from_str(&text))] {
        assert_eq!(
            P::describe(&loaded),
            policy.describe(),
            "{name}: another description after loading"
        );
        let resumed = play_on(&mut loaded, ROUNDS_AFTER).unwrap();
        assert_eq!(resumed, choices, "{name}: other choices after loading");
        let state = lasting(&ron::to_string(&loaded).unwrap());
        assert_eq!(state, end, "{name}: another state after loading and playing on");
    }

    loads_after_extremes::<P, E>(name, &bytes, &env);

    let mut committed = expect(name, manyarms::load(committed_file(name, &path)));
    play_on(&mut committed, ROUNDS_AFTER).unwrap();

    // A damaged policy may no longer suit the environment, so an error in play is allowed.
    let try_out = |loaded: Option<P>| drop(loaded.map(|mut policy| play_on(&mut policy, 10)));
    fuzz_bytes(name, &bytes, &|bytes| try_out(postcard::from_bytes(bytes).ok()));
    fuzz_numbers(name, &text, &|text| try_out(ron::from_str(text).ok()));
}

/// Whatever state the policy reaches by accepting the largest and the smallest rewards, loads.
fn loads_after_extremes<P, E>(name: &str, start: &[u8], env: &E)
where
    P: Policy<Feedback: Any> + Saveable,
    E: Environment<Context = P::Context, Action = P::Action, Feedback = P::Feedback> + Clone,
{
    for rewards in [[1e50, 1e50], [-1e50, -1e50], [1e50, -1e50], [1e-50, 1e-300], [0.0, 1.0]] {
        let mut policy: P = expect(name, postcard::from_bytes(start));
        let (mut env, rng) = (env.clone(), &mut rng(5));
        for round in 1..=EXTREME_ROUNDS {
            if !env.advance(rng) {
                break;
            }
            let Ok(action) = policy.select(env.context(), rng) else { break };
            let mut feedback = env.play(&action, rng).unwrap().feedback;
            let (reward, any) = (rewards[round % 2], &mut feedback as &mut dyn Any);
            any.downcast_mut::<f64>().into_iter().for_each(|value| *value = reward);
            any.downcast_mut::<Vec<f64>>().into_iter().for_each(|values| values.fill(reward));
            // A refusal is allowed. The repeats let round-off gather in the sums of one action.
            for _ in 0..REPEATS {
                policy.update_logged(env.context(), &action, &feedback, 1e-300).ok();
            }
            assert_loads(&format!("{name} after rewards of {rewards:?}"), &policy);
        }
    }
}

/// Asserts that a value's saved form loads.
pub fn assert_loads<T: Saveable>(name: &str, value: &T) {
    if postcard::from_bytes::<T>(&expect(name, postcard::to_extend(value, Vec::new()))).is_err() {
        // RON tells the cause, which postcard drops.
        let cause = ron::from_str::<T>(&expect(name, ron::to_string(value))).err();
        panic!("{name} does not load: {cause:?}");
    }
}

/// The file `tests/saved/<name>.bin`, which every later release must open. If it is missing and
/// `MANYARMS_WRITE_SAVED` is set, `fresh` is copied to it. A file that exists is never written again.
pub fn committed_file(name: &str, fresh: &Path) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved");
    let stem =
        name.to_lowercase().replace('+', "-plus").replace(|c: char| !c.is_alphanumeric(), "-");
    let path = folder.join(format!("{stem}.bin"));
    if !path.exists() && std::env::var_os("MANYARMS_WRITE_SAVED").is_some() {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy(fresh, &path).unwrap();
    }

    assert!(path.exists(), "{} is missing: run with MANYARMS_WRITE_SAVED=1", path.display());
    path
}

#[track_caller]
fn expect<T>(name: &str, result: Result<T, impl std::fmt::Display>) -> T {
    result.unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// A RON form without what the fast paths carry, which is a list of bytes and their seal.
pub fn lasting(text: &str) -> String {
    let mut parts = text.split("Some((bytes:[");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + "None" + part.split_once("))").unwrap().1)
}

/// Changes, inserts or removes a byte, or cuts off the end.
pub fn mutate(bytes: &[u8], rng: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Parameters come first and are few, so the start gets more than its share.
    let reach = if rng.random() { bytes.len() } else { bytes.len().min(64) };
    let at = rng.random_range(0..reach);
    match rng.random_range(0..8) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, rng.random()),
        2 => drop(bytes.remove(at)),
        3 | 4 => bytes[at] ^= 1 << rng.random_range(0..8),
        _ => bytes[at] = *[0, 1, 0x7f, 0xff].choose(rng).unwrap(),
    }
    bytes
}

fn fuzz_bytes(name: &str, bytes: &[u8], try_out: &dyn Fn(&[u8])) {
    let rng = &mut rng(3);
    for _ in 0..MUTATIONS {
        let damaged = mutate(bytes, rng);
        let survived = catch_unwind(AssertUnwindSafe(|| try_out(&damaged))).is_ok();
        let at = bytes.iter().zip(&damaged).position(|(a, b)| a != b);
        assert!(survived, "{name}: a panic after damage at byte {at:?} of the postcard form");
    }
}

fn fuzz_numbers(name: &str, text: &str, try_out: &dyn Fn(&str)) {
    const WHOLE: &[&str] = &["0", "1", "2", "7", "1000", "4294967295", "18446744073709551615"];
    const REAL: &[&str] = &["0.0", "-1.0", "0.5", "1e-300", "1e49", "1e300", "inf", "-inf", "NaN"];
    let text = lasting(text);
    try_out(&text);
    let numbers = numbers_in(&text);
    let rng = &mut rng(4);
    for i in 0..MUTATIONS.min(numbers.len() * REAL.len()) {
        // Parameters are at either end, and tables in between.
        let near = rng.random_range(0..numbers.len().min(6));
        let at = [near, numbers.len() - 1 - near, rng.random_range(0..numbers.len())][i % 3];
        let place = numbers[at].clone();
        let values = if text[place.clone()].parse::<u64>().is_ok() { WHOLE } else { REAL };
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let value = values.choose(rng).unwrap();
        let damaged = format!("{before}{value}{after}");
        let survived = catch_unwind(AssertUnwindSafe(|| try_out(&damaged))).is_ok();
        assert!(survived, "{name}: a panic after loading {before} >>{value}<< {after}");
    }
}

fn numbers_in(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let words = text.split([',', ':', '(', ')', '[', ']', '{', '}']).map(|word| {
        let place = start..start + word.len();
        start = place.end + 1;
        place
    });
    words.filter(|place| text[place.clone()].parse::<f64>().is_ok()).collect()
}
