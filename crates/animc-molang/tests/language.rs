//! The language from outside: values, errors, versions, limits, and what printing and folding must keep.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::collections::BTreeSet;
use std::sync::Arc;

use animc_molang::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn parse(source: &str) -> Program {
    source.parse().unwrap_or_else(|problem| panic!("{source}: {problem}"))
}

fn run(program: &Program) -> f32 {
    let mut memory = Memory::default();
    memory.set("minus_two", -2.0);
    program.number(&mut memory, &mut NoHost, 0.5).unwrap()
}

#[test]
fn expressions_give_the_games_values() {
    for (source, expected) in include_str!("cases.txt").lines().skip(1).map(|line| line.split_once(" => ").unwrap()) {
        if expected == "error" {
            assert!(source.parse().map_or(true, |p: Program| !p.check(Site::default()).is_empty()), "{source}");
            continue;
        }
        let (found, expected) = (run(&parse(source)), expected.parse::<f32>().unwrap());
        let slack = if expected.fract() == 0.0 { 0.0 } else { 2e-7 };
        assert!((found - expected).abs() <= slack || found.is_nan() && expected.is_nan(), "{source} gave {found}");
    }
}

#[test]
fn the_tables_are_whole() {
    assert_eq!(Function::all().map(Function::name).collect::<BTreeSet<_>>().len(), 61);
    assert_eq!(Query::all().count(), 316);
    assert!(Query::all().filter_map(|query| query.replacement).all(|name| Query::find(name).is_some()));
    for name in Function::all().map(Function::name).filter(|name| name.starts_with("ease")) {
        for (t, end) in [(0, 2.0), (1, 3.0)] {
            assert!((run(&parse(&format!("math.{name}(2, 3, {t})"))) - end).abs() < 0.001, "{name} at {t}");
        }
    }
}

#[test]
fn random_integers_reach_both_ends_and_no_further() {
    let (die, mut memory) = (parse("math.random_integer(1, 6)"), Memory::default());
    let faces: BTreeSet<_> = (0..200).map(|_| die.number(&mut memory, &mut NoHost, 0.0).unwrap() as i32).collect();
    assert_eq!(faces, (1..=6).collect());
    assert_eq!(die.constant(), None);
}

#[test]
fn rules_change_at_their_engine_versions() {
    for (source, version, before, after) in [
        ("1 ? 2 : 0 ? 3 : 4", [1, 18, 10], 3.0, 2.0),
        ("1 || 0 && 0", [1, 18, 20], 0.0, 1.0),
        ("2 == 2 < 3", [1, 18, 20], 1.0, 0.0),
        ("4 / v.minus_two + 4 / -4", [1, 19, 60], 1.0, -3.0),
    ] {
        let [old, new] = [version[2] - 1, version[2]].map(|patch| Version([version[0], version[1], patch]));
        for (version, expected) in [(old, before), (new, after)] {
            let program = Program::parse(source, version).unwrap();
            assert_eq!(run(&program), expected, "{source} in {version}");
            assert_eq!(program.check(Site::default()).is_empty(), source.contains('/'), "{source} in {version}");
        }
    }
    for source in ["'a' + 1", "1 2"] {
        assert_eq!(run(&Program::parse(source, Version([1, 17, 30])).unwrap()), 1.0);
        assert!(Program::parse(source, Version::STRICT_SYNTAX).is_err());
    }
}

#[test]
fn problems_point_at_the_fault_and_give_help() {
    use ProblemKind::*;
    for (source, kind, place, words) in [
        ("1 +", Syntax, "+", "expected a value after `+`"),
        ("2 * (1 + 2", Syntax, "(", "never closed"),
        ("(1]", Syntax, "]", "expected `)`"),
        ("v.a = 1; v.b = 2", Syntax, "2", "does not end in `;`"),
        ("v.a += 1;", Syntax, "+=", "v.a = v.a + b"),
        ("q.is_baby = 1;", Syntax, "q.is_baby", "`==`"),
        ("5 % 2", Syntax, "%", "math.mod"),
        ("1 \u{2212} 2", Syntax, "\u{2212}", "U+2212"),
        ("1.2.3", Syntax, "1.2.3", "not a number"),
        ("1e39", Syntax, "1e39", "32 bits"),
        ("v.", Syntax, "v.", "name after"),
        ("varible.x", Syntax, "varible.x", "`variable.x`"),
        ("sin(3)", Syntax, "sin", "`math.sin`"),
        ("break;", Syntax, "break", "outside any loop"),
        ("loop(3);", Syntax, "loop(3)", "loop(count"),
        ("v.a->v.b->v.c", Syntax, "->", "chained"),
        ("math.sine(3)", UnknownFunction, "math.sine", "`math.sin`"),
        ("1 + math.clamp(1, 2)", FunctionArguments, "math.clamp(1, 2)", "takes 3 arguments, not 2"),
        ("2 * q.anim_tme", UnknownQuery, "q.anim_tme", "`q.anim_time`"),
        ("q.sneaking", UnknownQuery, "q.sneaking", "`q.is_sneaking`"),
        ("q.block_property('a')", UnknownQuery, "q.block_property('a')", "`q.block_state`"),
        ("q.position", QueryArguments, "q.position", "takes 1 argument, not 0"),
        ("q.state_time", Misplaced, "q.state_time", "animation controllers"),
        ("q.heightmap(0, 0)", Misplaced, "q.heightmap(0, 0)", "world generation"),
        ("q.get_name", Deprecated, "q.get_name", "`q.is_name_any`"),
        ("v.a && v.b || v.c", Precedence, "||", "1.18.20"),
        ("v.a.b ?? 1", Doubtful, "v.a.b", "plain variable"),
    ] {
        let problem = source.parse().map_or_else(|problem| problem, |p: Program| p.check(Site::default()).remove(0));
        assert_eq!((problem.kind(), &source[problem.span().start..problem.span().end]), (kind, place), "{source}");
        let text = problem.to_diagnostic(source).to_string();
        assert!(text.contains(words), "{text}");
    }
    let fine = parse("(v.a && v.b) || q.state_time < 1 == (v.c ?? 0)");
    assert_eq!(fine.check(Site { in_controller: true, on_server: false }), []);
}

#[derive(Default)]
struct World {
    owner: Memory,
    unset: Vec<String>,
}

impl Host for World {
    fn query(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        (name == "bone_origin" && arguments == ["Head".into()]).then(|| Value::structure([("y", 24.0.into())]))
    }

    fn context(&mut self, name: &str) -> Option<Value> {
        (name == "owner").then_some(Value::Entity(EntityId(1)))
    }

    fn array(&mut self, _: &str) -> Option<Arc<[Value]>> {
        Some([10.0, 20.0, 30.0].map(Value::Number).into())
    }

    fn entity_query(&mut self, _: EntityId, name: &str, _: &[Value]) -> Option<Value> {
        (name == "health").then_some(7.0.into())
    }

    fn entity_memory(&mut self, _: EntityId) -> Option<&mut Memory> {
        Some(&mut self.owner)
    }

    fn unset(&mut self, variable: &Variable) {
        self.unset.push(variable.to_string());
    }
}

#[test]
fn the_host_supplies_queries_arrays_and_entities() {
    let mut world = World::default();
    for (source, expected) in [
        ("q.bone_origin('Head').y - this", 20.0),
        ("array.a[1.9] + array.a[-5] + array.a[5]", 60.0),
        ("t.sum = 0; for_each(t.item, array.a, { t.sum = t.sum + t.item; }); return t.sum;", 60.0),
        ("c.owner->v.mood = 2; return -c.owner->v.mood * c.owner->q.health;", -14.0),
        ("v.nobody->q.health + (v.guarded ?? 1) + t.sum", 1.0),
    ] {
        assert_eq!(parse(source).number(&mut Memory::default(), &mut world, 4.0), Ok(expected), "{source}");
        assert_eq!(parse(source).to_string(), source);
    }
    assert_eq!(world.unset, ["v.nobody", "t.sum"]);
}

#[test]
fn variables_are_visited_in_the_order_of_evaluation() {
    let mut uses = Vec::new();
    let program = parse("v.a = (v.b ?? v.c) + c.d->v.e;");
    program.body().walk_variables(&mut |variable, access, _| uses.push(format!("{access:?} {variable}")));
    assert_eq!(uses, ["Guarded v.b", "Read v.c", "Read c.d", "Foreign v.e", "Write v.a"]);
}

#[test]
fn depth_is_limited_before_the_stack_is() {
    let shapes = [("(", ")"), ("-", ""), ("1+", ""), ("v.a?1:", ""), ("v.a??", ""), ("math.abs(", ")"), ("-(", ")")];
    let on_the_smallest_main_stack = std::thread::Builder::new().stack_size(1 << 20).spawn(move || {
        for (open, close) in shapes.into_iter().chain([("q.log(", ")"), ("loop(1,", ")"), ("return ", "")]) {
            let nested = |depth| format!("{}v.a{}", open.repeat(depth), close.repeat(depth));
            let deepest = parse(&nested(MAX_DEPTH - 2));
            assert_eq!(run(&deepest.folded()), run(&parse(&format!("{deepest:#}"))));
            for depth in [MAX_DEPTH + 1, 50_000] {
                assert_eq!(nested(depth).parse::<Program>().unwrap_err().kind(), ProblemKind::Limit, "{open}");
            }
        }
    });
    on_the_smallest_main_stack.unwrap().join().unwrap();
}

#[test]
fn runaway_loops_and_structs_are_stopped() {
    for source in [
        "loop(1024, { loop(1024, { loop(1024, { v.a = 1; }); }); });",
        "loop(1024, { loop(1024, { math.die_roll(1e9, 0, 1); }); });",
        "v.a.x = 1; loop(100, { v.a.x = v.a; v.a.y = v.a; });",
    ] {
        let problem = parse(source).evaluate(&mut Memory::default(), &mut NoHost, 0.0).unwrap_err();
        assert_eq!(problem.kind(), ProblemKind::Limit);
    }
}

#[test]
fn folding_works_out_what_it_can() {
    for (source, folded) in [
        ("v.a * (2 + 3) - math.cos(180)", "v.a * 5 - -1"),
        ("1 > 2 ? v.a : v.b", "v.b"),
        ("('a' == 'b') && v.a", "0"),
        ("math.sqrt(0 - 1) + math.random(0, 1 + 1)", "math.sqrt(-1) + math.random(0, 2)"),
    ] {
        assert_eq!(parse(source).folded().to_string(), folded);
    }
    assert_eq!(format!("{:#}", parse("1 + 2 * -v.a + 3")), "(1 + (2 * (-v.a))) + 3");
}

fn expression() -> impl Strategy<Value = String> {
    use proptest::sample::select;
    let leaf = select(&["0", "1", "2.5", "0.1", "1e30", "this", "v.minus_two", "v.unset", "math.pi"][..]);
    leaf.prop_map(str::to_owned).prop_recursive(5, 40, 3, |inner| {
        let infix = select(&["+", "-", "*", "/", "<", ">=", "==", "!=", "&&", "||", "??", "?"][..]);
        let around = select(&["(#)", "-#", "!#", "math.sqrt(#)", "(v.unset = #)", "{#;}"][..]);
        prop_oneof![
            4 => (inner.clone(), infix, inner.clone()).prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
            2 => (around, inner.clone()).prop_map(|(form, a)| form.replace('#', &a)),
            1 => (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("{a} ? {b} : {c}")),
        ]
    })
}

#[test]
fn an_empty_block_prints_as_it_parses() {
    assert_eq!("loop(9,{ })".parse::<Program>().unwrap().to_string(), "loop(9, {})");
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn printing_and_folding_keep_the_meaning(expression in expression()) {
        let versions = [Version([1, 16, 0]), Version::LATEST];
        for version in versions {
            let program = Program::parse(&format!("return {expression};"), version).unwrap();
            for text in [format!("{program}"), format!("{program:#}")] {
                for reader in versions {
                    prop_assert_eq!(&Program::parse(&text, reader).unwrap(), &program, "{}", text);
                }
            }
            let folded = Program::parse(&program.folded().to_string(), version).unwrap();
            prop_assert_eq!(run(&folded).to_string(), run(&program).to_string(), "{}", folded);
        }
    }

    #[test]
    fn any_text_gives_a_program_or_a_problem_inside_it(source in "([-+*/?:;=!<>(){}\\[\\]',. é]|v\\.a|q\\.b|1|loop|return){0,12}") {
        match source.parse::<Program>() {
            Ok(program) => prop_assert_eq!(&parse(&program.to_string()), &program),
            Err(problem) => prop_assert!(source.get(problem.span().start..problem.span().end).is_some()),
        }
    }
}
