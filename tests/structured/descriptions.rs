//! No variant passes for the published rule.

use manyarms::Origin::{Custom, Default, Published};
use manyarms::lipschitz::{CklUcb, Discretised, Hoo, Oslb, Poslb};
use manyarms::math::Family::Bernoulli;
use manyarms::space::{Graph, Metric};
use manyarms::structured::*;
use manyarms::{Policy, Result};

/// Checks the rule's name and the origins of a default, of its `theory` and of a change to each.
#[track_caller]
fn is_described<P: Policy + Clone>(
    rule: &str,
    default: P,
    theory: fn(P) -> Result<P>,
    change: fn(P) -> Result<P>,
) -> Result<()> {
    let published = theory(default.clone())?;
    let changed = [change(default.clone())?, change(published.clone())?];
    let all = [&default, &published, &changed[0], &changed[1]].map(P::describe);
    assert!(all.iter().all(|description| description.rule() == rule), "{all:?}");
    assert_eq!(all.each_ref().map(|one| one.origin()), [Default, Published, Custom, Custom]);
    assert!(!all[0].settings().eq(all[1].settings()) && !all[0].settings().eq(all[2].settings()));
    Ok(())
}

#[test]
fn every_policy_says_whose_rule_it_follows() -> Result<()> {
    let (metric, line) = (Metric::evenly_spaced(4)?, Graph::line(4)?);
    let ossb = Ossb::new(Unimodal::new(&line, Bernoulli)?)?;
    is_described("OSSB", ossb, Ossb::theory, |p| p.with_top_up(true))?;
    let osub = Osub::bernoulli(&line)?;
    is_described("OSUB", osub, Osub::theory, |p| p.with_first_pass(false)?.with_log_log(0.0))?;
    let oslb = Oslb::bernoulli(&metric, 1.0)?;
    is_described("OSLB", oslb, |p| p.theory(0.1), |p| p.with_log_log(1.0))?;
    is_described("POSLB", Poslb::bernoulli(&metric, 1.0)?, Poslb::theory, |p| p.with_log_log(1.0))?;
    let ckl_ucb = CklUcb::bernoulli(&metric, 1.0)?;
    is_described("CKL-UCB", ckl_ucb, CklUcb::theory, |p| p.with_log_log(1.0))?;
    let hoo = Hoo::bernoulli(0.0..=1.0, 1.0, 100)?;
    is_described("truncated HOO", hoo, Hoo::theory, |p| p.with_exploration(1.0))?;
    is_described("IMED-GS", ImedGs::new(2, &metric)?, ImedGs::theory, |p| p.with_allowance(9.0))?;
    assert_eq!(ImedGsStar::new(2, &metric)?.describe().origin(), Published);
    assert_eq!(ImedGsPerUser::new(2, &metric)?.describe().origin(), Default);

    let imed = StructuredImed::new(Unimodal::new(&line, Bernoulli)?)?;
    assert_eq!(
        [imed.describe().origin(), imed.with_trust(1.0)?.describe().origin()],
        [Default, Custom]
    );

    let cells = Discretised::new(0.0..=1.0, 6, |arms| Poslb::bernoulli(arms, 0.5))?;
    let text = cells.describe().to_string();
    assert!(text.contains("structure = Lipschitz with L = 0.5") && text.contains("cells = 6"));
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_file_saved_on_raw_evidence_goes_on_with_it() -> Result<()> {
    fn settings<P: Policy + crate::common::Saveable>(name: &str) -> Result<String> {
        let path = format!("{}/tests/saved/{name}.bin", env!("CARGO_MANIFEST_DIR"));
        Ok(manyarms::load::<P>(path)?.describe().to_string())
    }
    let lipschitz = [
        settings::<Poslb>("poslb")?,
        settings::<CklUcb>("ckl-ucb")?,
        settings::<Oslb>("oslb")?,
        settings::<Ossb<Lipschitz>>("ossb-lipschitz")?,
    ];
    assert!(lipschitz.iter().all(|text| text.contains("top-up = true") && !text.contains("trust")));
    assert!(!settings::<Osub>("osub")?.contains("trust"));
    assert!(settings::<Osub>("osub-trusted")?.contains("trust = 0.6"));
    Ok(())
}
