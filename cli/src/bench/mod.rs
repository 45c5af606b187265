//! `hsmrpl bench`: the project's own scenarios, in the simulator or for the Java replay.

mod chart;
mod figures;
mod profile;
mod recipes;
mod rules;
mod scenarios;
mod store;
mod tables;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::input::{self, Source, swim};
use crate::policy::{Planner, Policy, Tuning};
use crate::progress;
use crate::sim::{Outcome, simulate};
use crate::workload::Workload;
use figures::{Results, Run};
use recipes::Lab;
use scenarios::{Group, SCENARIOS, Scenario};
use store::Folder;

const EXAMPLES: &str = "\
Examples:
  hsmrpl bench list
  hsmrpl bench simulate hard guarantees --seeds 1,2
  hsmrpl bench simulate traces --swim DIR --without spread --baselines target/baselines
  make bench-jobs        prepare, replay in Java, report and agree";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Name the scenarios and their groups
    List,
    /// Simulate scenarios and print each figure beside its target
    Simulate {
        #[command(flatten)]
        choice: Choice,
        /// Take the stock columns from this folder, and keep there those that are missing
        #[arg(long, value_name = "DIR")]
        baselines: Option<PathBuf>,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Simulate the default policy without each of its rules in turn
    Rules {
        #[command(flatten)]
        choice: Choice,
    },
    /// Write workloads for the Java replay, and print the outcome files that it has yet to make
    Prepare {
        folder: PathBuf,
        #[command(flatten)]
        choice: Choice,
        /// Keep these columns' outcomes from an earlier run, as those of stock columns always are
        #[arg(long, value_delimiter = ',')]
        keep: Vec<Column>,
    },
    /// Print the replay's figures beside their targets
    Report {
        folder: PathBuf,
        #[command(flatten)]
        choice: Choice,
        /// Draw the traces' results in this SVG file
        #[arg(long, value_name = "FILE")]
        chart: Option<PathBuf>,
    },
    /// Print the simulator's figures beside the replay's
    Agree {
        folder: PathBuf,
        #[command(flatten)]
        choice: Choice,
        /// Fail if they are too far apart
        #[arg(long)]
        check: bool,
    },
    /// Only read traces, and say what they hold
    Read(Source),
    /// Simulate traces, and print as JSON the time and the kernel's share of it
    Profile {
        #[arg(long, value_enum, default_value = "hsmrpl")]
        policy: Policy,
        #[command(flatten)]
        source: Source,
    },
}

#[derive(clap::Args)]
struct Choice {
    /// Scenarios or groups [default: all]
    names: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "1")]
    seeds: Vec<u64>,
    /// Only these columns [default: those that each table has]
    #[arg(long, value_delimiter = ',')]
    columns: Vec<Column>,
    /// The folder of SWIM's Facebook traces. Without it, their scenarios are skipped
    #[arg(long, value_name = "DIR")]
    swim: Option<PathBuf>,
}

/// A scheduler with its settings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Column {
    /// In the replay, CapacityScheduler in its default order
    Fifo,
    /// CapacityScheduler in fair order, in the replay only
    Capacity,
    Fair,
    FairMultiple,
    FairDelay,
    Paper,
    PlannerOff,
    /// Node speeds without plans
    SpeedRule,
    Afsa,
    Iafsa,
    Hsmrpl,
}

impl Column {
    const STOCK: [Self; 5] =
        [Self::Fifo, Self::Capacity, Self::Fair, Self::FairMultiple, Self::FairDelay];

    fn title(self) -> &'static str {
        match self {
            Self::Capacity => "Capacity, fair",
            Self::PlannerOff => "planner off",
            Self::SpeedRule => "speed rule",
            Self::Afsa => "afsa",
            Self::Iafsa => "iafsa",
            _ => self.policy().map_or("", Policy::title),
        }
    }

    fn policy(self) -> Option<Policy> {
        Some(match self {
            Self::Capacity => return None,
            Self::Fifo => Policy::Fifo,
            Self::Fair => Policy::Fair,
            Self::FairMultiple => Policy::FairMultiple,
            Self::FairDelay => Policy::FairDelay,
            Self::Paper => Policy::Paper,
            _ => Policy::Hsmrpl,
        })
    }

    fn simulate(self, workload: &Workload, tuning: &Tuning) -> Result<Option<Outcome>> {
        let planner = match self {
            Self::PlannerOff => Planner::Off,
            Self::SpeedRule => Planner::Speeds,
            Self::Afsa => Planner::Afsa,
            Self::Iafsa => Planner::Iafsa,
            _ => tuning.planner,
        };
        let tuning = Tuning { planner, ..tuning.clone() };
        self.policy()
            .map(|policy| simulate(workload, policy, &tuning, &ProgressBar::hidden()))
            .transpose()
    }
}

/// The name that the command line has for a value.
fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or(String::new(), |value| value.get_name().into())
}

/// One scenario with one seed.
struct Case {
    scenario: &'static Scenario,
    seed: u64,
    workload: Workload,
    columns: Vec<Column>,
}

impl Choice {
    fn scenarios(&self) -> Result<Vec<&'static Scenario>> {
        let is_named = |scenario: &Scenario, name: &String| {
            scenario.name == name || name_of(scenario.group) == *name
        };
        if let Some(unknown) = self
            .names
            .iter()
            .find(|name| !SCENARIOS.iter().any(|scenario| is_named(scenario, name)))
        {
            bail!("there is no scenario or group {unknown:?}; see `hsmrpl bench list`");
        }
        let chosen = SCENARIOS.iter().filter(|scenario| {
            self.names.is_empty() || self.names.iter().any(|name| is_named(scenario, name))
        });
        let (runnable, skipped): (Vec<_>, Vec<_>) =
            chosen.partition(|scenario| scenario.swim.is_none() || self.swim.is_some());
        skipped
            .iter()
            .for_each(|scenario| eprintln!("Skipped {}: it needs --swim.", scenario.name));
        Ok(runnable)
    }

    fn case(&self, scenario: &'static Scenario, seed: u64) -> Result<Case> {
        let mut lab = Lab::new(scenario.nodes, seed);
        if let (Some((file, limit)), Some(folder)) = (scenario.swim, &self.swim) {
            let path = folder.join(file);
            let jobs = input::open(&path)
                .and_then(swim::read)
                .with_context(|| path.display().to_string())?;
            lab.work.apps = jobs
                .into_iter()
                .take(limit)
                .map(|job| job.expand(&mut lab.generator, lab.queue))
                .collect();
        }
        (scenario.recipe)(&mut lab);
        let columns =
            if self.columns.is_empty() { scenario.group.columns() } else { self.columns.clone() };
        Ok(Case { scenario, seed, workload: lab.work, columns })
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let scenarios = self.scenarios()?;
        let pairs: Vec<_> = self
            .seeds
            .iter()
            .flat_map(|&seed| scenarios.iter().map(move |&scenario| (scenario, seed)))
            .collect();
        pairs.into_par_iter().map(|(scenario, seed)| self.case(scenario, seed)).collect()
    }
}

/// The figures of each column of each case for which `outcome` has one.
fn gather(
    cases: &[Case],
    outcome: impl Fn(usize, Column) -> Result<Option<Outcome>> + Sync,
) -> Result<Results> {
    let cells: Vec<_> = cases
        .iter()
        .enumerate()
        .flat_map(|(index, case)| case.columns.iter().map(move |&column| (index, column)))
        .collect();
    let progress = progress::bar("Running", cells.len());
    let run = |&(index, column): &(usize, Column)| {
        let case = &cases[index];
        let outcome = outcome(index, column).with_context(|| {
            format!("{}, seed {}, {}", case.scenario.name, case.seed, column.title())
        })?;
        progress.inc(1);
        Ok(outcome.map(|outcome| (case.scenario, column, Run::of(&case.workload, &outcome))))
    };
    let runs: Vec<_> = cells.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
    let mut results = Results::default();
    runs.into_iter()
        .flatten()
        .for_each(|(scenario, column, run)| results.add(scenario, column, run));
    Ok(results)
}

fn folders(cases: &[Case], root: &Path) -> Result<Vec<Folder>> {
    cases.par_iter().map(|case| Folder::of(root, case)).collect()
}

fn simulated(cases: &[Case], baselines: Option<&Path>, tuning: &Tuning) -> Result<Results> {
    let folders = baselines.map(|root| folders(cases, root)).transpose()?;
    gather(cases, |index, column| {
        let simulate = || column.simulate(&cases[index].workload, tuning);
        match folders.as_ref().filter(|_| Column::STOCK.contains(&column)) {
            Some(folders) => folders[index].baseline(column, simulate),
            None => simulate(),
        }
    })
}

fn replayed(cases: &[Case], root: &Path) -> Result<Results> {
    let folders = folders(cases, root)?;
    gather(cases, |index, column| folders[index].read(column).map(Some))
}

pub fn run(args: &Args, out: &mut impl Write) -> Result<()> {
    match &args.step {
        Step::List => {
            for scenario in SCENARIOS {
                writeln!(
                    out,
                    "{:<11}{:<19}{}",
                    name_of(scenario.group),
                    scenario.name,
                    scenario.about
                )?;
            }
        }
        Step::Simulate { choice, baselines, tuning } => {
            write!(
                out,
                "{}",
                tables::all(&simulated(&choice.cases()?, baselines.as_deref(), tuning)?)
            )?;
        }
        Step::Rules { choice } => write!(out, "{}", rules::table(choice)?)?,
        Step::Prepare { folder, choice, keep } => {
            let cases = choice.cases()?;
            for (case, folder) in cases.iter().zip(folders(&cases, folder)?) {
                for missing in folder.prepare(case, keep)? {
                    writeln!(out, "{}", missing.display())?;
                }
            }
        }
        Step::Report { folder, choice, chart } => {
            let results = replayed(&choice.cases()?, folder)?;
            write!(out, "{}", tables::all(&results))?;
            if let Some(path) = chart {
                std::fs::write(path, chart::time_above_ideal(&results)?)
                    .with_context(|| path.display().to_string())?;
            }
        }
        Step::Agree { folder, choice, check } => {
            let mut cases = choice.cases()?;
            cases
                .iter_mut()
                .for_each(|case| case.columns.retain(|column| tables::COMPARABLE.contains(column)));
            let table = tables::agreement(
                &simulated(&cases, None, &Tuning::default())?,
                &replayed(&cases, folder)?,
            );
            write!(out, "### The simulator beside the replay\n\n{table}")?;
            let agrees = !table.rows.is_empty() && !table.to_string().contains(tables::MISSED);
            ensure!(agrees || !check, "the simulator and the replay disagree");
        }
        Step::Read(source) => write!(out, "{}", source.load()?.1)?,
        Step::Profile { policy, source } => {
            crate::print_json(out, &profile::of(&source.load()?.0, *policy)?)?;
        }
    }
    Ok(())
}

impl Group {
    fn columns(self) -> Vec<Column> {
        use Column::*;
        match self {
            Self::Traces => vec![Fifo, Capacity, Fair, FairDelay, Paper, Hsmrpl],
            Self::Hard => [&Column::STOCK[..], &[Paper, Hsmrpl]].concat(),
            Self::Guarantees => vec![Fair, FairDelay, Paper, Hsmrpl],
            Self::Unequal => vec![Capacity, Fair, FairDelay, PlannerOff, SpeedRule, Hsmrpl],
            Self::Five => vec![Fair, SpeedRule, Afsa, Iafsa, Hsmrpl],
        }
    }
}
