//! Which inputs the paths on a command line stand for, and where the output of each goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use animc_converter::{Destination, Input, OutputFormat, find_inputs, is_pack};
use animc_core::{Diagnostic, Result};
use animc_files::OnEdit;
use animc_files::names::Identifier;

use crate::disk::{self, real_path};
use crate::report::Reporter;

/// One input and its output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub input: PathBuf,
    /// The files whose clips go into this output together. `input` is then only what they are called.
    pub joined: Vec<PathBuf>,
    /// The game's folder, if the input is only deployed.
    pub output: PathBuf,
    /// What the output is called where nothing else names it.
    pub stem: String,
    /// Whether the user named this very output, and so agreed to replace it.
    pub is_named: bool,
}

impl Job {
    pub fn open_inputs(&self) -> Result<Vec<Input>> {
        let paths = if self.joined.is_empty() { std::slice::from_ref(&self.input) } else { &self.joined };
        paths.iter().map(|path| Input::open(path)).collect()
    }

    /// The output, if a writer of this `format` reads it before it is replaced.
    pub fn merged_output(&self, format: OutputFormat) -> Vec<PathBuf> {
        let is_read = format.extension().is_none() || format == OutputFormat::Mcaddon;
        Vec::from_iter(is_read.then(|| self.output.clone()))
    }

    /// What a writer may know about this output.
    pub fn destination(&self, on_edit: OnEdit, is_partial: bool) -> Destination {
        Destination {
            stem: self.stem.clone(),
            existing: self.output.exists().then(|| self.output.clone()),
            on_edit,
            is_partial,
        }
    }
}

impl AsRef<Path> for Job {
    fn as_ref(&self) -> &Path {
        &self.input
    }
}

/// An input, and how the command line led to it.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// Its folder below the folder in which it was found; `None` if the user named it.
    pub subfolder: Option<PathBuf>,
}

impl Source {
    /// The folder in which it was found, unless the user named it.
    fn searched_folder(&self) -> Option<&Path> {
        self.path.ancestors().nth(1 + self.subfolder.as_ref()?.iter().count())
    }

    /// Its place in a copy, under `folder`, of the tree in which it was found.
    pub fn place_in(&self, folder: &Path) -> PathBuf {
        let named = disk::with_name(&self.path);
        folder.join(self.subfolder.as_deref().unwrap_or("".as_ref())).join(named.file_name().unwrap_or_default())
    }
}

/// The inputs that `paths` name or hold, each once. A folder that cannot be searched is reported, and left out.
pub fn sources(paths: &[PathBuf], reporter: &Reporter) -> Vec<Source> {
    let mut sources = Vec::new();
    for given in paths.iter().flat_map(|path| expand_wildcards(path)) {
        match find_inputs(&given) {
            Ok(found) => sources.extend(found.into_iter().map(|path| {
                let subfolder = path.strip_prefix(&given).ok().and_then(Path::parent).map(Path::to_owned);
                Source { path, subfolder }
            })),
            Err(error) => reporter.error(&error),
        }
    }
    if sources.len() > 1 {
        let mut seen = BTreeSet::new();
        sources.retain(|source| seen.insert(real_path(&source.path)));
    }
    sources
}

/// Windows' shells hand `*.glb` over as it is.
pub fn expand_wildcards(path: &Path) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut matches = Vec::new();
    if name.contains(['*', '?']) && !path.exists() {
        let pattern = animc_files::Pattern::new(name);
        let entries = path.with_file_name(".").read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let matching = names.filter(|name| pattern.matches(&name.to_string_lossy().to_lowercase()));
        matches.extend(matching.map(|name| path.with_file_name(name)).filter(|path| !animc_files::is_hidden(path)));
        matches.sort();
    }
    if matches.is_empty() { vec![path.to_owned()] } else { matches }
}

/// Whether `-o` names a folder, where it could also name a file.
pub fn names_a_folder(output: &Path) -> bool {
    output.is_dir()
        || output.to_string_lossy().ends_with(std::path::is_separator)
        || (output.extension().is_none() && !output.exists())
}

/// Gives each source of `convert` its output. A source that can have none is reported, and left out.
pub fn convert_jobs(
    sources: Vec<Source>,
    output: Option<&Path>,
    target: OutputFormat,
    has_rig: bool,
    reporter: &Reporter,
) -> Result<Vec<Job>> {
    if output == Some(Path::new("-")) {
        return Err(Diagnostic::new("outputs are files, and cannot go to standard output").with_cure("give -o a path"));
    }
    let sources = without_earlier_outputs(sources, output, target);
    let is_file = target.extension().is_some();
    let job_at = |source: &Source, output: &Path| {
        vec![Job {
            joined: Vec::new(),
            input: source.path.clone(),
            output: output.to_owned(),
            stem: Input::stem_of(&source.path),
            is_named: true,
        }]
    };
    match (output, &sources[..]) {
        (_, []) => {
            let message = format!("there is nothing to convert: every input found is {} already", target.name());
            return Err(Diagnostic::new(message).with_cure("give --to for another kind of output"));
        }
        (Some(file), [_, _, ..]) if has_rig && is_file && !names_a_folder(file) => {
            return Ok(vec![joined_job(&sources, file, Input::stem_of(file))]);
        }
        (Some(file), _) if is_file && !names_a_folder(file) => return Ok(job_at(only_source(&sources, file)?, file)),
        (Some(pack), [only @ Source { subfolder: None, .. }]) if !is_file => return Ok(job_at(only, pack)),
        _ => {}
    }
    let mut jobs = without_clashes(name_jobs(&sources, output, target, reporter), reporter);
    if let Some(pack) = output.filter(|&output| !is_file && is_pack(output)) {
        jobs.iter_mut().for_each(|job| pack.clone_into(&mut job.output));
        tell_identifiers_apart(&mut jobs, "this pack", reporter)?;
    }
    Ok(jobs)
}

/// Gives each source the game's `folder` as its only output. With a `joined_stem`, several make one output of that name.
pub fn deploy_jobs(
    sources: Vec<Source>,
    folder: &Path,
    joined_stem: Option<String>,
    reporter: &Reporter,
) -> Result<Vec<Job>> {
    let sources = without_earlier_outputs(sources, Some(folder), OutputFormat::Mcaddon);
    if let Some(stem) = joined_stem.filter(|_| sources.len() > 1) {
        return Ok(vec![joined_job(&sources, folder, stem)]);
    }
    let job = |source: Source| Job {
        joined: Vec::new(),
        stem: Input::stem_of(&source.path),
        input: source.path,
        output: folder.to_owned(),
        is_named: true,
    };
    let mut jobs = Vec::from_iter(sources.into_iter().map(job));
    tell_identifiers_apart(&mut jobs, "the game", reporter)?;
    Ok(jobs)
}

fn joined_job(sources: &[Source], output: &Path, stem: String) -> Job {
    Job {
        input: sources[0].searched_folder().unwrap_or(&sources[0].path).to_owned(),
        joined: sources.iter().map(|source| source.path.clone()).collect(),
        output: output.to_owned(),
        stem,
        is_named: true,
    }
}

/// In one pack, a model would replace an earlier one with the same identifier, so it gets a number.
fn tell_identifiers_apart(jobs: &mut [Job], place: &str, reporter: &Reporter) -> Result<()> {
    let id_of = |job: &Job| Identifier::choose(None, &job.stem).map(|name| name.id().to_owned());
    let ids = jobs.iter().map(id_of).collect::<Result<Vec<_>>>()?;
    let mut taken = BTreeSet::new();
    for (job, id) in jobs.iter_mut().zip(&ids) {
        if !taken.insert(id.clone()) {
            let mut numbered = (2..).map(|number| format!("{id}_{number}"));
            job.stem = numbered.find(|other| !ids.contains(other) && taken.insert(other.clone())).unwrap_or_default();
            let message = format!("another input is {id} in {place}, so this one is called {}", job.stem);
            reporter.warn(&Diagnostic::new(message).with_cure("convert it alone, with --name").in_file(&job.input));
        }
    }
    Ok(())
}

/// The one source that an output `file` can take.
pub fn only_source<'a>(sources: &'a [Source], file: &Path) -> Result<&'a Source> {
    match sources {
        [only] => Ok(only),
        _ => Err(Diagnostic::new(format!("{} inputs cannot go into the one file {}", sources.len(), file.display()))
            .with_cure("give -o a folder, and --to for the kind of output")),
    }
}

/// Names each output after its input, in the folder `output` or else beside the input.
fn name_jobs(sources: &[Source], output: Option<&Path>, target: OutputFormat, reporter: &Reporter) -> Vec<Job> {
    let job = |source: &Source, stem: String| {
        let name = target.extension().map_or_else(|| stem.clone(), |extension| format!("{stem}.{extension}"));
        let place = output.map_or_else(|| disk::with_name(&source.path), |folder| source.place_in(folder));
        Job {
            input: source.path.clone(),
            joined: Vec::new(),
            output: place.with_file_name(name),
            stem,
            is_named: false,
        }
    };
    let plain = |source: &Source| job(source, Input::stem_of(&source.path));
    let told_apart = |source: &Source| {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = name.trim_end_matches(".json").rsplit('.').next().unwrap_or_default().to_owned();
        job(source, format!("{}_{kind}", Input::stem_of(&source.path)))
    };

    let mut claims: BTreeMap<String, BTreeSet<_>> = BTreeMap::new();
    for source in sources {
        claims.entry(clash_key(&plain(source).output)).or_default().insert(source.path.file_name());
    }
    let name = |source: &Source| {
        if claims[&clash_key(&plain(source).output)].len() == 1 {
            return plain(source);
        }
        let job = told_apart(source);
        let message = format!("another input has the same name, so this one's output is called {}", job.stem);
        reporter.warn(&Diagnostic::new(message).in_file(&job.input));
        job
    };
    sources.iter().map(name).collect()
}

/// Drops what a search found of earlier runs' outputs: inputs of the kind asked for that lie where the outputs go,
/// or beside another input of the same name.
fn without_earlier_outputs(sources: Vec<Source>, output: Option<&Path>, target: OutputFormat) -> Vec<Source> {
    let is_of_kind = |source: &Source| {
        let kind = if source.path.is_dir() { Some(OutputFormat::Bedrock) } else { OutputFormat::of_path(&source.path) };
        source.subfolder.is_some() && kind == Some(target)
    };
    let name = |source: &Source| source.path.with_file_name(Input::stem_of(&source.path));
    let originals: BTreeSet<PathBuf> = sources.iter().filter(|source| !is_of_kind(source)).map(name).collect();
    let is_earlier = |source: &Source| {
        let is_where_outputs_go = |output: &Path| {
            let searched = source.searched_folder();
            // An output folder above the searched one holds the originals too.
            let above =
                searched.is_some_and(|searched| real_path(searched).parent().is_some_and(|up| up.starts_with(output)));
            real_path(&source.path).starts_with(output) && !above
        };
        originals.contains(&name(source)) || output.is_none_or(|output| is_where_outputs_go(&real_path(output)))
    };
    sources.into_iter().filter(|source| !(is_of_kind(source) && is_earlier(source))).collect()
}

/// Reports and drops each job whose output is an input, or also another job's output.
pub fn without_clashes(mut jobs: Vec<Job>, reporter: &Reporter) -> Vec<Job> {
    let inputs: BTreeSet<PathBuf> = jobs.iter().map(|job| real_path(&job.input)).collect();
    let mut writers: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for job in &jobs {
        writers.entry(clash_key(&job.output)).or_default().push(job.input.clone());
    }
    jobs.retain(|job| {
        let error = match writers[&clash_key(&job.output)].iter().find(|&input| *input != job.input) {
            _ if inputs.contains(&real_path(&job.output)) => disk::overwrites_input(&job.output),
            Some(other) => {
                Diagnostic::new(format!("it and {} would both become {}", other.display(), job.output.display()))
                    .with_cure("give the folder that holds both, whose layout is kept, or rename one")
                    .in_file(&job.input)
            }
            None => return true,
        };
        reporter.error(&error);
        false
    });
    jobs
}

/// Equal for paths that are one file on Windows and macOS, which ignore case.
fn clash_key(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().to_lowercase()
}
