//! Models whose features, parameters and rewards are all at their limits still load.

use crate::common::saved::assert_loads;
use crate::common::{Saveable, rng};
use manyarms::glm::{GlmUcb, LaplaceTs, Link};
use manyarms::kernel::{GpUcb, KernelTs};
use manyarms::linear::{DiscountedLinUcb, LinTs, LinUcb};
use manyarms::space::kernels::{Polynomial, Rbf};
use manyarms::space::{Features, Kernel};
use manyarms::structured::{Linear, Ossb};
use manyarms::{Policy, Result};
use rand::RngExt;

const SIZES: [f64; 3] = [1e-50, 1.0, 1e50];

/// Builds a policy from arms and a parameter of each size, and loads it as it learns from rewards
/// of each size. What it refuses is passed over.
fn loads<P>(name: &str, build: impl Fn(Features, f64) -> Result<P>)
where
    P: Policy<Context = (), Action = usize, Feedback = f64> + Saveable,
{
    let rng = &mut rng(1);
    for (scale, parameter) in SIZES.into_iter().flat_map(|a| SIZES.map(|b| (a, b))) {
        for reward in SIZES {
            let rows = [[scale, 0.0, 0.3], [scale, 0.7 * scale, 0.0], [-0.1 * scale, scale, 1e-50]];
            let arms = Features::from_rows(rows).unwrap();
            let Ok(mut policy) = build(arms, parameter) else { continue };
            // Round-off carries the mean of 21 rewards of 1e50 past that limit.
            for round in 1..=42 {
                let arm = if round <= 21 { 0 } else { rng.random_range(0..3) };
                policy.update(&(), &arm, &if arm == 1 { 0.0 } else { reward }).ok();
                if round % 21 == 0 {
                    let case = format!("{name} at sizes {scale:e}, {parameter:e} and {reward:e}");
                    assert_loads(&case, &policy);
                }
            }
        }
    }
}

#[test]
fn linear_models_load() {
    loads("LinUCB", |arms, size| LinUcb::new(arms)?.with_regulariser(size));
    loads("LinTS", |arms, size| LinTs::new(arms)?.with_noise(size));
    loads("lazy", |arms, size| Ok(LinUcb::new(arms)?.with_regulariser(size)?.rarely_switching()));
    loads("discounted", |arms, size| DiscountedLinUcb::new(arms, 0.9)?.with_regulariser(size));
    loads("learnt", |arms, _| LinUcb::new(arms));
    loads("learnt and discounted", |arms, _| DiscountedLinUcb::new(arms, 0.9));
    loads("OSSB", |arms, size| Ossb::new(Linear::new(&arms, size)?));
}

#[test]
fn generalised_linear_models_load() {
    for link in [Link::Logistic, Link::Probit, Link::Poisson] {
        loads("GLM-UCB", |arms, size| GlmUcb::new(arms, link)?.with_regulariser(size));
        loads("online", |arms, size| LaplaceTs::online(arms, link)?.with_regulariser(size));
        loads("whitened", |arms, _| GlmUcb::new(arms, link));
        loads("whitened and online", |arms, _| GlmUcb::online(arms, link));
        loads("Filippi", |arms, size| GlmUcb::new(arms, link)?.filippi(size));
    }
}

#[test]
fn gaussian_processes_load() {
    loads("GP-UCB", |arms, size| GpUcb::new(arms, Rbf::new(1.0)?, size));
    loads("kernel TS", |arms, size| {
        KernelTs::new(arms, Rbf::new(size)?.with_amplitude(size)?, size)
    });
    loads("GP-UCB, told nothing", |arms, _| GpUcb::auto(arms));
    loads("linear kernel", |arms, size| GpUcb::new(arms, Polynomial::linear(), size));
}
