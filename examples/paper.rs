//! The experiments section of a paper: a figure of two panels, a table, and a page that shows both.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::harness::{Experiment, Figure, Sweep};
use manyarms::mab::{Imed, KlUcb, Thompson, Ucb};
use manyarms::{Error, Result, bounds, env::Bernoulli};
use std::process::ExitCode;

/// Races thompson, klucb, imed and a tuned ucb as the arms grow in number. It writes `figure.tex`,
/// `table.tex` and `paper.tex`, which pdflatex compiles. Runs are stored in `store` in the output folder
/// unless --store names another, so a second command plays only what is new.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    race: Race,
}

const PAGE: &str = r"\documentclass[twocolumn]{article}
\usepackage[textwidth=6.75in]{geometry}
\usepackage{pgfplots, booktabs}
\pgfplotsset{compat=1.18}
\begin{document}
\twocolumn[\input{figure}\bigskip]
\section{Experiments}
One Bernoulli arm has the mean 0.5, and the others are evenly spread from 0.4 down to 0.2.
The exploration of UCB is picked on runs of its own.
\begin{table}[h]
  \centering \input{table} \caption{Regret on ten arms.}
\end{table}
\end{document}
";

fn main() -> ExitCode {
    let defaults = Defaults { horizon: 10_000, runs: 200, policies: "all" };
    common::main_with(defaults, |Options { mut race }| {
        race.store.get_or_insert(race.out.join("store"));
        let sweep = Sweep::run("Arms", [3, 5, 10, 20, 40], |arms| race.prepare(experiment(arms)?))?;
        let styles = common::names::styles().rename("ucb", "UCB, tuned");
        let report = sweep.at(10)?.clone().styled(&styles);
        common::print(format_args!("{sweep}\n\n{report}"));

        let in_time =
            report.quantile_plot(0.1..=0.9)?.title("Ten arms").log_x().x_limits(100.0..)?;
        let in_arms = sweep.plot().title("More arms").log_x().log_y();
        let figure = Figure::new([in_time, in_arms])?.styled(&styles).size(6.75, 2.6)?;

        let out = &race.out;
        sweep.save(out)?;
        figure.save(out.join("figure.svg"))?;
        figure.save(out.join("figure.tex"))?;
        report.table().columns(["regret", "median", "worst"])?.save(out.join("table.tex"))?;
        std::fs::write(out.join("paper.tex"), PAGE).map_err(|cause| Error::io(out, cause))?;
        common::print(format_args!("\nRun `pdflatex paper` in {}", out.display()));
        Ok(())
    })
}

fn experiment(arms: usize) -> Result<Experiment<'static, Bernoulli>> {
    let others = (0..arms - 1).map(|arm| 0.4 - 0.2 * arm as f64 / (arms - 2) as f64);
    let env = Bernoulli::new([0.5].into_iter().chain(others).collect::<Vec<_>>())?;
    let bound = bounds::lai_robbins(env.means(), env.family())?;
    Ok(Experiment::new(env)
        .reference("Lai–Robbins asymptote", bound.curve())
        .policy("thompson", Thompson::bernoulli(arms)?)
        .policy("klucb", KlUcb::bernoulli(arms)?)
        .policy("imed", Imed::bernoulli(arms)?)
        .policy_tuned("ucb", [0.05, 0.1, 0.2, 0.5], move |_, c| {
            Ucb::new(arms)?.with_exploration(c)
        }))
}
