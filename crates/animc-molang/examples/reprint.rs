//! Reads one piece of Molang per line, and checks that it parses and that its printed forms read back the same.

use std::io::{self, Write};

use animc_molang::{Program, Site};

fn main() -> io::Result<()> {
    for line in io::stdin().lines() {
        writeln!(io::stdout(), "{}", verdict(&line?).unwrap_or_else(|problem| format!("refused: {problem}")))?;
    }
    Ok(())
}

fn verdict(source: &str) -> Result<String, animc_molang::Problem> {
    let program: Program = source.parse()?;
    for printed in [format!("{program}"), format!("{program:#}")] {
        if printed.parse::<Program>()? != program {
            return Ok(format!("changed: {printed}"));
        }
    }
    let problems = program.check(Site { in_controller: true, on_server: false });
    Ok(problems.iter().fold("same".to_owned(), |line, problem| format!("{line} {:?}", problem.kind())))
}
