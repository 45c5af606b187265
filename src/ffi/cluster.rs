//! Resources, nodes and the settings of the whole cluster.

use core::array;

use super::block::{open, view};
use super::boundary::{Growable, Out, growable, status};
use super::{hsmrpl_kernel, hsmrpl_request, hsmrpl_status};
use crate::{NodeConfig, NodeId, Place, RequestId, Resources, Settings};

/// The handle of a worker.
pub type hsmrpl_node = u64;
/// The name of a host or a rack, as any number that the caller chooses. They share one namespace.
pub type hsmrpl_place = u64;
/// Milliseconds since any origin. A clock that steps back does no harm.
pub type hsmrpl_time = u64;

/// How many types of resource a vector holds.
pub const HSMRPL_RESOURCE_TYPES: usize = 8;

/// An amount of each type of resource, in units of the caller's choosing. Fair order and job size
/// go by the first. A caller who only counts slots leaves the others zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_resources {
    /// On YARN: memory, vcores, then types such as GPUs.
    pub amount: [u64; HSMRPL_RESOURCE_TYPES],
}

/// A small library leaves out the types that it lacks, and refuses tasks that need them.
impl From<hsmrpl_resources> for Resources {
    fn from(resources: hsmrpl_resources) -> Self {
        Self(array::from_fn(|kind| resources.amount[kind]))
    }
}

impl From<Resources> for hsmrpl_resources {
    fn from(resources: Resources) -> Self {
        Self { amount: array::from_fn(|kind| resources.0.get(kind).copied().unwrap_or(0)) }
    }
}

/// Settings for the whole cluster. Start from `hsmrpl_get_settings`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_settings {
    /// The `sizeof` this struct.
    pub struct_size: u32,
    /// How many types of resource are in use. Only dominant-resource order reads it.
    pub resource_types: u32,
    /// How often each node is offered. The policy's waits are multiples of it.
    pub heartbeat_ms: u32,
    /// The share of the cluster, or of a rack, that one job may reserve.
    pub reservable_nodes: f32,
    /// Flag: in fair order, weigh a job by the logarithm of its demand.
    pub size_based_weight: u32,
}

// SAFETY: its size comes first, and the rest is numbers without padding.
unsafe impl Growable for hsmrpl_settings {}

/// The settings in force.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_get_settings(
    kernel: *const hsmrpl_kernel,
    settings: *mut hsmrpl_settings,
) -> hsmrpl_status {
    status(|| {
        let Settings {
            resource_types,
            heartbeat_ms,
            reservable_nodes,
            size_based_weight,
            rules: _,
        } = view(kernel)?.settings();
        Out::growable(settings)?.write(hsmrpl_settings {
            struct_size: 0,
            resource_types,
            heartbeat_ms,
            reservable_nodes,
            size_based_weight: size_based_weight.into(),
        })
    })
}

/// Changes the settings, at any time.
/// Errors: OUT_OF_RANGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_configure(
    kernel: *mut hsmrpl_kernel,
    settings: *const hsmrpl_settings,
) -> hsmrpl_status {
    status(|| {
        let (kernel, given) = (open(kernel)?, growable(settings)?);
        Ok(kernel.configure(Settings {
            resource_types: given.resource_types,
            heartbeat_ms: given.heartbeat_ms,
            reservable_nodes: given.reservable_nodes,
            size_based_weight: given.size_based_weight != 0,
            rules: kernel.settings().rules,
        })?)
    })
}

/// A worker.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_node_config {
    /// The `sizeof` this struct.
    pub struct_size: u32,
    /// Flag: `rack` is in use.
    pub has_rack: u32,
    /// The name by which requests ask for it. Several nodes may share one.
    pub host: hsmrpl_place,
    /// Its rack.
    pub rack: hsmrpl_place,
    /// All that it has when nothing runs on it.
    pub capacity: hsmrpl_resources,
}

// SAFETY: its size comes first, and the rest is numbers without padding.
unsafe impl Growable for hsmrpl_node_config {}

impl From<hsmrpl_node_config> for NodeConfig {
    fn from(config: hsmrpl_node_config) -> Self {
        let rack = (config.has_rack != 0).then_some(Place(config.rack));
        Self { host: Place(config.host), rack, capacity: config.capacity.into() }
    }
}

/// Adds a worker.
/// Errors: FULL; OUT_OF_RANGE if its host and its rack are the same place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_add_node(
    kernel: *mut hsmrpl_kernel,
    config: *const hsmrpl_node_config,
    node: *mut hsmrpl_node,
) -> hsmrpl_status {
    status(|| Out::new(node)?.write(open(kernel)?.add_node(&growable(config)?.into())?.0))
}

/// Resizes or moves a worker, and closes any open offer of it.
/// Errors: those of `hsmrpl_add_node`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_update_node(
    kernel: *mut hsmrpl_kernel,
    node: hsmrpl_node,
    config: *const hsmrpl_node_config,
) -> hsmrpl_status {
    status(|| Ok(open(kernel)?.update_node(NodeId(node), &growable(config)?.into())?))
}

/// Removes a worker, with its reservation and any open offer of it. Its tasks count as running
/// until the caller ends them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_remove_node(
    kernel: *mut hsmrpl_kernel,
    node: hsmrpl_node,
) -> hsmrpl_status {
    status(|| Ok(open(kernel)?.remove_node(NodeId(node))?))
}

/// Records a reservation that the caller made, or with a `request` of zero, filled or dropped.
/// Callers who leave reservations to the kernel never need this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_set_reservation(
    kernel: *mut hsmrpl_kernel,
    node: hsmrpl_node,
    request: hsmrpl_request,
) -> hsmrpl_status {
    status(|| {
        let request = (request != 0).then_some(RequestId(request));
        Ok(open(kernel)?.set_reservation(NodeId(node), request)?)
    })
}

/// The request that a node is reserved for, or zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_get_reservation(
    kernel: *const hsmrpl_kernel,
    node: hsmrpl_node,
    request: *mut hsmrpl_request,
) -> hsmrpl_status {
    status(|| {
        Out::new(request)?.write(view(kernel)?.reservation(NodeId(node))?.unwrap_or_default().0)
    })
}
