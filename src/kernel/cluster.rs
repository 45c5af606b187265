//! Nodes and queues.

use super::Kernel;
use crate::demand::{Form, Request};
use crate::error::ensure;
use crate::nodes::{Address, Node};
use crate::queues::Queues;
use crate::storage::Ix;
use crate::{
    Capacity, Error, NodeConfig, NodeId, QueueConfig, QueueId, RequestId, Resources, Result,
};

impl Kernel<'_> {
    /// Adds a worker.
    ///
    /// # Errors
    /// [`Error::Full`]; [`Error::OutOfRange`] if its host and its rack are the same place.
    pub fn add_node(&mut self, config: &NodeConfig) -> Result<NodeId> {
        ensure(self.cluster.nodes.room() > 0, Error::Full(Capacity::Nodes))?;
        let address = self.move_in(config)?;
        let node = self.cluster.add(address, &config.capacity)?;
        self.state.rescaled = true;
        Ok(NodeId(self.cluster.nodes.handle(node)))
    }

    /// Resizes or moves a worker, and closes any open offer of it.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], and those of [`Kernel::add_node`].
    pub fn update_node(&mut self, node: NodeId, config: &NodeConfig) -> Result<()> {
        let node = self.cluster.resolve(node)?;
        let address = self.move_in(config)?;
        self.move_out(node);
        self.cluster.nodes[node].address = address;
        self.cluster.resize(node, &config.capacity);
        Ok(())
    }

    /// Removes a worker, with its reservation and any open offer of it. Its tasks count as running
    /// until the caller ends them.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove_node(&mut self, node: NodeId) -> Result<()> {
        let node = self.cluster.resolve(node)?;
        self.reserve(node, None);
        self.move_out(node);
        self.cluster.remove(node);
        Ok(())
    }

    fn move_in(&mut self, config: &NodeConfig) -> Result<Address> {
        ensure(
            config.rack != Some(config.host),
            Error::OutOfRange("a rack that is also the host"),
        )?;
        let sites = &mut self.demand.sites;
        let host = sites.hold_place(config.host)?;
        let rack = config
            .rack
            .map(|rack| sites.hold_place(rack))
            .transpose()
            .inspect_err(|_| sites.release(host))?;
        self.populate(Address { host, rack }, 1);
        Ok(Address { host, rack })
    }

    fn move_out(&mut self, node: Ix<Node>) {
        let address = self.cluster.nodes[node].address;
        self.populate(address, -1);
        for site in [Some(address.host), address.rack].into_iter().flatten() {
            self.demand.sites.release(site);
        }
        self.state.offer.take_if(|offer| offer.node == node);
        self.state.rescaled = true;
    }

    fn populate(&mut self, address: Address, change: i32) {
        let mut touched = |request: &Request| self.jobs.unsettle(request.job);
        self.demand.populate(
            address.host,
            |site| site.hosted_nodes = site.hosted_nodes.saturating_add_signed(change),
            &mut touched,
        );
        if let Some(rack) = address.rack {
            self.demand.populate(
                rack,
                |site| site.racked_nodes = site.racked_nodes.saturating_add_signed(change),
                &mut touched,
            );
        }
    }

    /// Records a reservation that the caller made, or that it filled or dropped (`None`). Callers
    /// who leave reservations to the kernel never need this.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_reservation(&mut self, node: NodeId, request: Option<RequestId>) -> Result<()> {
        let node = self.cluster.resolve(node)?;
        let request = request.map(|request| self.demand.resolve(request)).transpose()?;
        self.reserve(node, request);
        Ok(())
    }

    pub(super) fn reserve(&mut self, node: Ix<Node>, request: Option<Ix<Request>>) {
        let nodes = &mut self.cluster.nodes;
        if let Some(old) = core::mem::replace(&mut nodes[node].reservation, request) {
            self.jobs[self.demand.requests[old].job].reserved.remove(nodes, node);
        }
        if let Some(new) = request.map(|request| &self.demand.requests[request]) {
            debug_assert!(new.form != Form::Retired);
            self.jobs[new.job].reserved.push_front(nodes, node);
        }
    }

    /// The queue that every kernel starts with. It can hold jobs for as long as it has no children.
    #[must_use]
    pub fn root_queue(&self) -> QueueId {
        QueueId(self.queues.table.handle(Queues::ROOT))
    }

    /// Adds a queue below `parent`.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::OutOfRange`], [`Error::Full`];
    /// [`Error::WrongKindOfQueue`] if `parent` holds jobs.
    pub fn add_queue(&mut self, parent: QueueId, config: &QueueConfig) -> Result<QueueId> {
        config.check()?;
        let queue = self.queues.add(self.queues.resolve(parent)?, config)?;
        Ok(QueueId(self.queues.table.handle(queue)))
    }

    /// Changes a queue's settings, its policy included, at any time.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::OutOfRange`].
    pub fn update_queue(&mut self, queue: QueueId, config: &QueueConfig) -> Result<()> {
        config.check()?;
        let index = self.queues.resolve(queue)?;
        let old = *self.queues.table[index].config();
        self.queues.configure(index, config);
        if config.orders_jobs_unlike(&old) {
            self.jobs.unsettle_line(self.queues.table[index].line);
        }
        if config.sharing != old.sharing {
            self.reorder_where(|queue| !queue.is_leaf());
        }
        self.reorder(index);
        Ok(())
    }

    /// Tells a leaf its present fair share. The master share is a part of it, and a leaf that uses
    /// more does not reserve nodes. While a type's share is zero, what is free in the cluster
    /// stands in for it.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_queue_share(&mut self, queue: QueueId, share: &Resources) -> Result<()> {
        let index = self.queues.resolve(queue)?;
        let queue = &mut self.queues.table[index];
        if core::mem::replace(&mut queue.share, *share) != *share {
            queue.note_change();
        }
        Ok(())
    }

    /// Removes an empty queue.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::QueueInUse`].
    pub fn remove_queue(&mut self, queue: QueueId) -> Result<()> {
        self.queues.remove(self.queues.resolve(queue)?)
    }
}
