//! Molang as it stands in a file: parsed, and with its faults traced back to the file.

use animc_files::json::{Problem, Span, Text};
use animc_molang::{ProblemKind, Program, Version};

/// Parses the Molang of one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compiler<'a> {
    /// The text of the file. Without it, a fault is placed at the start of its string.
    pub text: &'a str,
    /// The pack's `min_engine_version`.
    pub version: Version,
}

/// A program and the strings that it was joined from.
#[derive(Clone, Debug)]
pub struct Parsed<'a> {
    pub program: Program,
    pub lines: &'a [Text],
}

impl Compiler<'_> {
    /// One expression.
    ///
    /// # Errors
    /// At the first thing for which the game would refuse it.
    pub fn expression<'a>(&self, text: &'a Text) -> Result<Parsed<'a>, Problem> {
        self.joined(std::slice::from_ref(text))
    }

    /// The lines of a script: as one program, since a block may span several, or else each by itself.
    pub fn script<'a>(&self, lines: &'a [Text]) -> Vec<Result<Parsed<'a>, Problem>> {
        let whole = self.joined(lines);
        let splits_a_block = lines.iter().any(|line| line.matches('{').count() != line.matches('}').count());
        match whole {
            _ if lines.is_empty() => Vec::new(),
            Err(_) if !splits_a_block => lines.iter().map(|line| self.expression(line)).collect(),
            _ => vec![whole],
        }
    }

    fn joined<'a>(&self, lines: &'a [Text]) -> Result<Parsed<'a>, Problem> {
        let source = lines.iter().map(Text::as_str).collect::<Vec<_>>().join(" ");
        match Program::parse(&source, self.version) {
            Ok(program) => Ok(Parsed { program, lines }),
            Err(problem) => Err(self.place(lines, &problem)),
        }
    }

    /// Where a span of the program made of `lines` stands in the file. It ends with the line that it starts in.
    pub fn locate(&self, lines: &[Text], span: animc_molang::Span) -> Span {
        let mut passed = 0;
        for (index, line) in lines.iter().enumerate() {
            if span.start <= passed + line.len() || index + 1 == lines.len() {
                let at = |offset: usize| line.offset_in(self.text, offset.saturating_sub(passed));
                return Span { start: at(span.start), end: at(span.end) };
            }
            passed += line.len() + 1;
        }
        Span::default()
    }

    /// A problem of the program made of `lines`, as one of the file.
    pub fn place(&self, lines: &[Text], problem: &animc_molang::Problem) -> Problem {
        let (code, help) = match problem.kind() {
            ProblemKind::Syntax => ("molang-syntax", "mend the expression"),
            ProblemKind::Limit => ("molang-syntax", "split the expression"),
            ProblemKind::UnknownFunction => ("unknown-function", "use one of the game's math functions"),
            ProblemKind::FunctionArguments => ("function-arguments", "give it the arguments that it takes"),
            ProblemKind::UnknownQuery => ("unknown-query", "use one of the game's queries"),
            ProblemKind::QueryArguments => ("query-arguments", "give it the arguments that it takes"),
            ProblemKind::Misplaced => ("misplaced-query", "read it there, and pass it on in a variable or a property"),
            ProblemKind::Deprecated => ("deprecated-query", "use another query"),
            ProblemKind::Precedence => ("molang-precedence", "add parentheses"),
            ProblemKind::Doubtful => ("molang-doubtful", "spell it more plainly"),
        };
        Problem::new(code, self.locate(lines, problem.span()), problem.message(), problem.help().unwrap_or(help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use animc_files::json::Json;

    fn faults(text: &str) -> Vec<usize> {
        let lines: Vec<Text> = Json::parse(text).unwrap().items().iter().filter_map(Json::as_text).collect();
        let parsed = Compiler { text, version: Version::LATEST }.script(&lines);
        parsed.into_iter().filter_map(|parsed| parsed.err().map(|problem| problem.span.start)).collect()
    }

    #[test]
    fn a_block_may_span_lines_and_a_fault_is_found_in_its_own() {
        assert_eq!(faults(r#"["v.a ? {", "v.b = 1;", "};"]"#), [0; 0]);
        let text = r#"["v.a ? {", "v.b = \t* 1;", "};"]"#;
        assert_eq!(faults(text), [text.find('*').unwrap()]);
    }
}
