//! Profiles.

use crate::ffi::Owned;
use crate::{Result, sys};
use std::time::Duration;

/// Where and for how long each node ran, in a context from
/// [`Context::with_run_metadata`](crate::Context::with_run_metadata).
#[derive(Debug)]
pub struct RunMetadata(pub(crate) Owned<sys::UG_RunMetadata>);

/// All executions of one node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeStats {
    /// The node's name, or else its op.
    pub name: String,
    /// Its op.
    pub op_type: String,
    /// Its device.
    pub device: String,
    /// How often it ran.
    pub executions: u64,
    /// The total, which for a loop, branch or composite includes the ops inside it.
    pub time: Duration,
}

impl RunMetadata {
    /// An empty record.
    pub fn new() -> Result<Self> {
        make!(UG_NewRunMetadata()).map(Self)
    }

    /// The nodes that have run, in the order in which they first finished.
    pub fn nodes(&self) -> Vec<NodeStats> {
        let raw = self.0.as_ptr();
        let stats = |i| NodeStats {
            name: get!(string UG_MetadataNodeName(raw, i)),
            op_type: get!(string UG_MetadataNodeOpType(raw, i)),
            device: get!(string UG_MetadataNodeDevice(raw, i)),
            executions: get!(UG_MetadataNodeExecutions(raw, i)).try_into().unwrap_or(0),
            time: Duration::try_from_secs_f64(get!(UG_MetadataNodeSeconds(raw, i)))
                .unwrap_or_default(),
        };
        (0..get!(UG_MetadataNumNodes(raw))).map(stats).collect()
    }

    /// The device and the description of each graph that runs were split into.
    pub fn partitions(&self) -> Result<Vec<(String, String)>> {
        let raw = self.0.as_ptr();
        let partition = |i| {
            Ok((
                get!(string UG_MetadataPartitionDevice(raw, i)),
                make!(UG_DescribePartition(raw, i))?.text(),
            ))
        };
        (0..get!(UG_MetadataNumPartitions(raw))).map(partition).collect()
    }

    /// A timeline as JSON, for `chrome://tracing` or Perfetto.
    pub fn chrome_trace(&self) -> Result<String> {
        make!(UG_MetadataChromeTrace(self.0.as_ptr())).map(Owned::text)
    }
}
