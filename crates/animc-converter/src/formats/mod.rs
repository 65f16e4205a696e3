//! The formats: a module for each, and a row for each way in or out.

pub mod animc;
pub mod bedrock;
mod blend;
mod blockbench;
mod bvh;
mod dump;
mod fbx;
mod gltf;

use animc_core::{Length, Result, Validated};
use animc_files::names::Identifier;
use animc_files::{Written, has_extension};

use crate::input::Sniffer;
use crate::{Destination, Family, Format, OutputFormat, WriteOptions};

pub static INPUTS: &[Format] = &[
    Format {
        name: "blend",
        extensions: &["blend"],
        family: Family::Source,
        from_blender: true,
        sniffer: Sniffer::External(blend::is_blend),
        read: blend::read,
        sizes: |_, _| Ok(Default::default()),
    },
    Format {
        name: "dump",
        extensions: &["dump.json"],
        family: Family::Source,
        from_blender: true,
        sniffer: dump::SNIFFER,
        read: dump::read,
        sizes: |_, _| Ok(Default::default()),
    },
    Format {
        name: "gltf",
        extensions: &["glb", "gltf"],
        family: Family::Source,
        from_blender: false,
        sniffer: gltf::SNIFFER,
        read: gltf::read,
        sizes: gltf::sizes,
    },
    Format {
        name: "fbx",
        extensions: &["fbx"],
        family: Family::Source,
        from_blender: false,
        sniffer: fbx::SNIFFER,
        read: fbx::read,
        sizes: |_, _| Ok(Default::default()),
    },
    Format {
        name: "bvh",
        extensions: &["bvh"],
        family: Family::Source,
        from_blender: false,
        sniffer: bvh::SNIFFER,
        read: bvh::read,
        sizes: |_, _| Ok(Default::default()),
    },
    Format {
        name: "bbmodel",
        extensions: blockbench::EXTENSIONS,
        family: Family::Blockbench,
        from_blender: false,
        sniffer: blockbench::SNIFFER,
        read: blockbench::read,
        sizes: |_, _| Ok(Default::default()),
    },
    Format {
        name: "animc",
        extensions: &["animc"],
        family: Family::Animc,
        from_blender: false,
        sniffer: animc::SNIFFER,
        read: animc::read,
        sizes: animc::sizes,
    },
    Format {
        name: "bedrock",
        extensions: &["mcpack", "mcaddon"],
        family: Family::Bedrock,
        from_blender: false,
        sniffer: bedrock::SNIFFER,
        read: bedrock::read,
        sizes: bedrock::sizes,
    },
];

/// The input format of this name.
pub fn named(name: &str) -> Option<&'static Format> {
    INPUTS.iter().find(|format| format.name == name)
}

/// The row of an [`OutputFormat`].
pub(crate) struct Output {
    name: &'static str,
    /// Whether it is one file, with its name as the extension.
    is_file: bool,
    /// The default; `None` where no motion is lost.
    tolerance: Option<Length>,
    pub write: fn(&Validated, &WriteOptions, &Destination) -> Result<Written>,
}

impl OutputFormat {
    pub const ALL: [Self; 6] = [Self::Animc, Self::Glb, Self::Bbmodel, Self::Bedrock, Self::Mcaddon, Self::Datapack];

    pub(crate) fn row(self) -> Output {
        let (mm, px) = (|mm| Some(Length::from_mm(mm)), |px| Some(Length::from_px(px)));
        match self {
            Self::Animc => Output { name: "animc", is_file: true, tolerance: mm(1.0), write: animc::write },
            Self::Glb => {
                Output { name: "glb", is_file: true, tolerance: None, write: |asset, _, _| animc_gltf::write(asset) }
            }
            Self::Bbmodel => Output { name: "bbmodel", is_file: true, tolerance: px(0.1), write: blockbench::write },
            Self::Bedrock => Output { name: "bedrock", is_file: false, tolerance: px(0.1), write: bedrock::write },
            Self::Mcaddon => Output { name: "mcaddon", is_file: true, tolerance: px(0.1), write: bedrock::write },
            Self::Datapack => Output { name: "datapack", is_file: false, tolerance: px(0.25), write: write_datapack },
        }
    }

    /// The name that `--to` takes.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The extension of the output, unless it is a folder.
    pub fn extension(self) -> Option<&'static str> {
        self.row().is_file.then(|| self.name())
    }

    /// The kind of output that a path's extension names.
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        Self::ALL.into_iter().find(|format| has_extension(path, format.extension().as_slice()))
    }

    pub fn is_lossy(self) -> bool {
        self.row().tolerance.is_some()
    }

    pub fn default_tolerance(self) -> Length {
        self.row().tolerance.unwrap_or(Length::from_mm(1.0))
    }
}

fn write_datapack(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    let name = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    animc_datapack::write(asset, name, &options.datapack, options.precision(), destination)
}
