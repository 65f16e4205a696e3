//! The functions of one model, and the trees that choose commands by a score.

use std::collections::BTreeMap;

use animc_files::names::Identifier;

/// The most commands that one function tests a score for, one by one.
const LEAF_COMMANDS: usize = 32;
/// How many functions a longer table is split into at each level.
const BRANCHES: usize = 8;

/// What to run while a score lies in a range. Each command is given as it would follow `execute`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub first: i64,
    pub last: i64,
    pub commands: Vec<String>,
}

impl Case {
    pub fn at(value: i64, commands: Vec<String>) -> Self {
        Self { first: value, last: value, commands }
    }
}

pub struct Functions {
    /// `NAMESPACE:ID`, which starts the id of each function.
    pub name: String,
    /// `NAMESPACE.ID`, the entity tag of each root and the start of the model's other entity tags. Tags that all models
    /// share have no dot, so that no name gives one of them.
    pub tag: String,
    /// By path under the name.
    pub bodies: BTreeMap<String, String>,
    /// Function tags, each with the function of ours that it lists.
    pub tags: BTreeMap<String, Option<String>>,
}

impl Functions {
    pub fn new(name: &Identifier) -> Self {
        let tag = format!("{}.{}", name.namespace(), name.id());
        Self { name: name.to_string(), tag, bodies: BTreeMap::new(), tags: BTreeMap::new() }
    }

    /// Adds commands to the end of a function. In them, `<name>` and `<tag>` stand for [`Self::name`] and
    /// [`Self::tag`], and indentation is dropped.
    pub fn add(&mut self, path: &str, commands: &str) {
        let body = self.bodies.entry(path.to_owned()).or_default();
        for line in commands.lines().map(str::trim).filter(|line| !line.is_empty()) {
            body.push_str(&line.replace("<name>", &self.name).replace("<tag>", &self.tag));
            body.push('\n');
        }
    }

    /// Adds a function that acts on the root that runs it, or else on the nearest.
    pub fn add_on_instance(&mut self, path: &str, commands: &str) {
        let redirect = format!(
            "execute unless entity @s[tag=<tag>] as @e[type=item_display,tag=<tag>,distance=0..,sort=nearest,limit=1] \
             run function <name>/{path}
            execute unless entity @s[tag=<tag>] run return 0"
        );
        self.add(path, &redirect);
        self.add(path, commands);
    }

    /// Lists one of our functions in a tag that others share.
    pub fn list_in(&mut self, tag: &str, path: &str) {
        self.tags.insert(tag.to_owned(), Some(format!("{}/{path}", self.name)));
    }

    /// Declares a tag for the user's functions, and gives its id with the `#`.
    pub fn hook(&mut self, path: &str) -> String {
        let tag = format!("{}/{path}", self.name);
        self.tags.insert(tag.clone(), None);
        format!("#{tag}")
    }

    /// Adds a function that runs the one of the rising `cases` that `score` (a holder and an objective) lies in.
    /// Macros would be shorter, but the game parses those anew as it runs.
    pub fn add_table(&mut self, path: &str, score: &str, cases: &[Case]) {
        let test = |first: i64, last: i64| {
            let range = if first == last { first.to_string() } else { format!("{first}..{last}") };
            format!("execute if score {score} matches {range}")
        };
        self.add(path, "");
        if cases.iter().map(|case| case.commands.len()).sum::<usize>() <= LEAF_COMMANDS {
            for case in cases {
                case.commands
                    .iter()
                    .for_each(|tail| self.add(path, &format!("{} {tail}", test(case.first, case.last))));
            }
            return;
        }
        for (index, branch) in branches(cases).into_iter().enumerate() {
            let (first, last) = (branch[0].first, branch[branch.len() - 1].last);
            let below = format!("{path}_{index}");
            self.add(path, &format!("{} run function <name>/{below}", test(first, last)));
            if let [case] = branch {
                for tail in &case.commands {
                    self.add(
                        &below,
                        &tail.strip_prefix("run ").map_or_else(|| format!("execute {tail}"), str::to_owned),
                    );
                }
            } else {
                self.add_table(&below, score, branch);
            }
        }
    }
}

/// Splits cases into about [`BRANCHES`] runs of like size, or into fewer that each fill a leaf.
fn branches(cases: &[Case]) -> Vec<&[Case]> {
    let total: usize = cases.iter().map(|case| case.commands.len()).sum();
    let most = total.div_ceil(BRANCHES).max(LEAF_COMMANDS);
    let mut size = cases[0].commands.len();
    let runs = cases.chunk_by(|_, next| {
        let fits = size + next.commands.len() <= most;
        size = if fits { size } else { 0 } + next.commands.len();
        fits
    });
    runs.collect()
}
