//! What the scheduler's jar records: one JSON object a line. See `docs/trace-formats.md`.

use anyhow::{Context, Result, anyhow, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::collections::BTreeMap;

use super::files::Input;
use super::recorded_app::RecordedApp;
use super::trace::{MAX_TIME_S, Trace};
use crate::policy::Policy;
use crate::workload::{NodeIndex, Size};

const FORMAT: &str = "hsmrpl-recording";
const VERSION: u32 = 1;

/// One of YARN's exit statuses.
const PREEMPTED: i32 = -102;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    policy: String,
}

#[derive(Deserialize)]
struct Record {
    /// A count of losses has none.
    #[serde(default)]
    t: u64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Node {
        host: String,
        port: u32,
        rack: String,
        mb: u32,
        vcores: u32,
    },
    NodeRemoved {
        host: String,
        port: u32,
    },
    App(AppRecord),
    Ask(Ask),
    Grant(Grant),
    Exit {
        app: String,
        container: u64,
        status: i32,
    },
    End {
        app: String,
        state: String,
    },
    Lost {
        records: u64,
    },
    /// From a later writer of the same version.
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub struct AppRecord {
    app: String,
    pub queue: String,
    pub user: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub managed: bool,
}

#[derive(Deserialize)]
pub struct Ask {
    app: String,
    pub priority: i32,
    pub id: i64,
    pub mb: u32,
    pub vcores: u32,
    /// By host, by rack (beginning with `/`), and `*` for anywhere.
    pub counts: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
pub struct Grant {
    app: String,
    pub container: u64,
    pub priority: i32,
    host: String,
    pub mb: u32,
    pub vcores: u32,
}

/// Each line is parsed alone, so serde's own line number would always be 1.
pub fn json_error(error: &serde_json::Error) -> anyhow::Error {
    let message = error.to_string();
    anyhow!("{} (column {})", message.split(" at line ").next().unwrap_or_default(), error.column())
}

#[derive(Default)]
struct Reader {
    live: FxHashMap<String, RecordedApp>,
    /// Several NodeManagers may share a host, which is then simulated as one node.
    managers: FxHashMap<NodeIndex, BTreeMap<u32, Size>>,
    lost: u64,
}

pub fn read(mut input: Input, trace: &mut Trace) -> Result<()> {
    let mut line = Vec::new();
    input.read_line(&mut line)?;
    let header =
        serde_json::from_slice::<Header>(&line).ok().filter(|header| header.format == FORMAT);
    let Header { version, policy, .. } =
        header.with_context(|| format!("line 1: JSON, but not the header of an {FORMAT}"))?;
    ensure!(
        version == VERSION,
        "line 1: a recording of version {version}, but this build reads version {VERSION}"
    );

    trace.notes.recorded_under = match policy.as_str() {
        "hsmrpl" => Some(Policy::Hsmrpl),
        "paper" => Some(Policy::Paper),
        _ => None,
    };

    let mut reader = Reader::default();
    for number in 2.. {
        if !input.read_line(&mut line).with_context(|| format!("line {number}"))? {
            break;
        }
        let noted = match serde_json::from_slice(&line) {
            _ if line.trim_ascii().is_empty() => Ok(()),
            Ok(record) => reader.note(record, trace),
            Err(_) if !line.ends_with(b"\n") => {
                trace
                    .notes
                    .read
                    .push(format!("a recording up to line {number}, where it is cut short"));
                Ok(())
            }
            Err(error) => Err(json_error(&error)),
        };
        noted.with_context(|| format!("line {number}"))?;
    }
    reader.live.values().for_each(|_| trace.leave_out("unfinished"));
    if reader.lost > 0 {
        trace.notes.caveat(format!("{} records that the recording lost", reader.lost));
    }
    trace.notes.assume("a recording shows containers, not tasks: each is replayed as one task, with 4 MiB of input a second, up to 128 MiB, if it named hosts");
    Ok(())
}

impl Reader {
    fn note(&mut self, Record { t: now_ms, event }: Record, trace: &mut Trace) -> Result<()> {
        ensure!(now_ms as f64 <= MAX_TIME_S * 1000.0, "{now_ms} is not a time");
        match event {
            Event::Node { host, port, rack, mb, vcores } => {
                let node = trace.hosts.worker(&host, &rack);
                let managers = self.managers.entry(node).or_default();
                managers.insert(port, Size::of(mb, vcores));
                trace
                    .hosts
                    .set_size(node, managers.values().fold(Size::ZERO, |sum, &size| sum + size));
            }
            Event::NodeRemoved { host, port } => {
                self.managers.entry(trace.hosts.worker(&host, "")).or_default().remove(&port);
                trace.notes.caveat("nodes that left during the recording: they stay throughout");
            }
            Event::App(app) => _ = self.live.insert(app.app.clone(), RecordedApp::new(app, now_ms)),
            Event::Ask(ask) => {
                if let Some(app) = self.live.get_mut(&ask.app) {
                    app.asked(&ask, now_ms, &mut trace.hosts);
                }
            }
            Event::Grant(grant) => {
                if let Some(app) = self.live.get_mut(&grant.app) {
                    app.granted(&grant, trace.hosts.worker(&grant.host, ""), now_ms);
                }
            }
            Event::Exit { app, container, status } => {
                if status == PREEMPTED {
                    trace.notes.caveat("preemption, which the recording shows");
                }
                if let Some(app) = self.live.get_mut(&app) {
                    app.exited(container, status, now_ms);
                }
            }
            Event::End { app: id, state } => match (self.live.remove(&id), state.as_str()) {
                (None, _) => trace.leave_out("begun before the recording"),
                (Some(app), "FINISHED") if trace.is_new(&id) => app.add_to(trace, now_ms)?,
                (Some(_), "FINISHED") => {}
                (Some(_), "KILLED") => trace.leave_out("killed"),
                (Some(_), _) => trace.leave_out("that failed"),
            },
            Event::Lost { records } => self.lost = self.lost.saturating_add(records),
            Event::Unknown => {}
        }
        Ok(())
    }
}
