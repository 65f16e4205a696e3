//! A graph with the rig and the clips that it names.

use std::sync::Arc;

use animc_core::{Diagnostic, Result, Rig};
use animc_format::{DecodedClip, File};

use crate::{ClipSource, Graph, SECTION_TAG};

/// What all players of one kind of character share. It never changes, and a clone is another handle to it.
#[derive(Debug)]
pub struct Character<C>(Arc<Shared<C>>);

#[derive(Debug)]
struct Shared<C> {
    rig: Rig,
    clips: Vec<C>,
    graph: Graph,
}

impl<C> Clone for Character<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: ClipSource> Character<C> {
    /// Binds a graph to the rig and the clips of a validated asset or a file.
    ///
    /// # Errors
    /// If the graph fails [`Graph::check`].
    pub fn new(rig: Rig, clips: Vec<C>, graph: Graph) -> Result<Self> {
        graph.check(rig.nodes.len(), clips.len())?;
        Ok(Self(Arc::new(Shared { rig, clips, graph })))
    }

    /// The nodes.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// The clips, by the indices that the graph uses.
    pub fn clips(&self) -> &[C] {
        &self.0.clips
    }

    /// The parameters, layers and zones.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }
}

impl Character<DecodedClip> {
    /// Decodes the graph and every clip of a file that `animc build` made.
    ///
    /// # Errors
    /// If the file has no graph, or is damaged.
    pub fn from_file(file: &File) -> Result<Self> {
        let section = file.section(SECTION_TAG).ok_or_else(|| {
            Diagnostic::new("the file holds clips but no graph")
                .with_cure("describe layers in animc.toml, and run animc build")
        })?;
        let graph = Graph::from_section(section, file.rig().nodes.len(), file.clips().len())?;
        let clips = (0..file.clips().len()).map(|clip| file.decode_clip(clip)).collect::<Result<_>>()?;
        Self::new(file.rig().clone(), clips, graph)
    }
}
