//! The flags that lay clips over each other. Their order counts: each describes the `--over` or `--add` before it.

use animc_files::Pattern;
use animc_project::blend::Overlay;
use clap::error::ErrorKind;
use clap::{ArgMatches, Command, Error, FromArgMatches};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Layers (each flag describes the --over or --add before it)")]
struct Flags {
    /// Blend this clip over the mix so far (repeatable)
    #[arg(long, value_name = "CLIP")]
    over: Vec<String>,

    /// Add this clip's change from its first frame to the mix so far (repeatable)
    #[arg(long, value_name = "CLIP")]
    add: Vec<String>,

    /// How much of it shows, from 0 to 1 [default: 1]
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    weight: Vec<String>,

    /// Only on this bone and those below it (repeatable)
    #[arg(long, value_name = "BONE")]
    mask: Vec<String>,

    /// Not on this bone and those below it (repeatable)
    #[arg(long, value_name = "BONE")]
    except: Vec<String>,

    /// Measure an added clip from this clip's first frame, or from `rest`
    #[arg(long, value_name = "CLIP")]
    reference: Vec<String>,

    /// Loop it for as long as the mix lasts; before any --over or --add, the clip to start from
    #[arg(long, num_args = 0, default_missing_value = "")]
    repeat: Vec<String>,
}

#[derive(Debug)]
pub struct Overlays {
    pub base_repeats: bool,
    pub overlays: Vec<Overlay>,
}

impl FromArgMatches for Overlays {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let Flags { over, add, weight, mask, except, reference, repeat } = Flags::from_arg_matches(matches)?;
        let flags = [
            ("over", over),
            ("add", add),
            ("weight", weight),
            ("mask", mask),
            ("except", except),
            ("reference", reference),
            ("repeat", repeat),
        ];
        let mut given: Vec<(usize, &str, String)> = Vec::new();
        for (flag, values) in flags {
            given.extend(
                matches.indices_of(flag).into_iter().flatten().zip(values).map(|(place, value)| (place, flag, value)),
            );
        }
        given.sort();

        let (mut overlays, mut base_repeats) = (Vec::<Overlay>::new(), false);
        for (_, flag, value) in given {
            let refuse = |why: &str| Error::raw(ErrorKind::ValueValidation, format!("--{flag} {why}"));
            match (flag, overlays.last_mut()) {
                ("over" | "add", _) => {
                    let (clip, adds, include, exclude) = (Pattern::new(value), flag == "add", Vec::new(), Vec::new());
                    overlays.push(Overlay {
                        clip,
                        adds,
                        reference: None,
                        weight: 1.0,
                        repeats: false,
                        include,
                        exclude,
                    });
                }
                ("weight", Some(last)) => {
                    let weight = value.parse().ok().filter(|weight| (0.0..=1.0).contains(weight));
                    last.weight = weight.ok_or_else(|| refuse("takes a number from 0 to 1, like 0.5"))?;
                }
                ("mask", Some(last)) => last.include.push(Pattern::new(value)),
                ("except", Some(last)) => last.exclude.push(Pattern::new(value)),
                ("reference", Some(last)) if last.adds => last.reference = Some(value),
                ("repeat", Some(last)) => last.repeats = true,
                ("repeat", None) => base_repeats = true,
                ("reference", _) => return Err(refuse("must follow an --add")),
                _ => return Err(refuse("must follow an --over or an --add")),
            }
        }
        Ok(Self { base_repeats, overlays })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|overlays| *self = overlays)
    }
}

impl clap::Args for Overlays {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}
