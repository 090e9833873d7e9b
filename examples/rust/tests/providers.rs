use melior::{
    Context,
    dialect::DialectRegistry,
    ir::{Module, OperationRef},
    utility::register_all_dialects,
};
use opfx::{Branch, ContextExt, Effect, Speculatability, Target};
use std::{
    collections::BTreeSet,
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

const CSE: &str = "builtin.module(func.func(cse))";
const LICM: &str = "builtin.module(func.func(loop-invariant-code-motion))";
const OPTIMIZE: &str = "builtin.module(opfx-optimize)";

fn new_context() -> Context {
    let dialects = DialectRegistry::new();
    register_all_dialects(&dialects);
    let context = Context::new_with_registry(&dialects, true);
    context.set_allow_unregistered_dialects(true);
    context
}

fn parse(context: &Context) -> Module<'_> {
    Module::parse(context, include_str!("../../client.mlir")).unwrap()
}

/// The order of the ops in each function, which must be the same in both.
fn outline(module: &Module) -> String {
    let text = module.as_operation().to_string();
    let ops: Vec<_> = (text.lines())
        .filter_map(|line| {
            (["peek", "poke", "add", "for"].into_iter()).find(|op| line.contains(op))
        })
        .collect();
    let (first, second) = ops.split_at(ops.len() / 2);
    assert_eq!(first, second);
    first.join(" ")
}

fn reads(_: OperationRef) -> Option<Vec<Effect>> {
    Some(vec![Effect::Read(Target::Operand(0))])
}

struct CountsDrops(Arc<AtomicUsize>);

impl Drop for CountsDrops {
    fn drop(&mut self) {
        self.0.fetch_add(1, SeqCst);
    }
}

/// A closure that gives `answer`, and adds one to `drops` when it goes.
fn counted<T: Clone>(drops: &Arc<AtomicUsize>, answer: T) -> impl Fn(OperationRef) -> T + use<T> {
    let guard = CountsDrops(drops.clone());
    move |_| {
        let _ = &guard;
        answer.clone()
    }
}

#[test]
fn passes_obey_closures_which_are_then_dropped_once() -> Result<(), opfx::Error> {
    let drops = Arc::default();
    let context = new_context();
    let buffer = Target::Operand(0);
    context.attach_effects("my.peek", counted(&drops, Some(vec![Effect::Read(buffer)])))?;
    context.attach_effects(
        "my.poke",
        counted(&drops, Some(vec![Effect::Write(buffer)])),
    )?;
    context.attach_effects("my.add", counted(&drops, Some(vec![])))?;
    let mut module = parse(&context);
    opfx::run(&mut module, CSE)?;
    assert_eq!(outline(&module), "peek for add poke peek");
    opfx::run(&mut module, LICM)?;
    assert_eq!(outline(&module), "peek for add poke peek");

    context.attach_speculatability("my.add", counted(&drops, Speculatability::Speculatable))?;
    opfx::run(&mut module, LICM)?;
    assert_eq!(outline(&module), "peek add for poke peek");
    opfx::run(&mut module, OPTIMIZE)?;
    assert_eq!(outline(&module), "peek add for poke peek");
    assert_eq!(drops.load(SeqCst), 0);
    drop(module);
    drop(context);
    assert_eq!(drops.load(SeqCst), 4);
    Ok(())
}

#[test]
fn a_read_is_reused_inside_a_branch() -> Result<(), opfx::Error> {
    let on = |position| {
        move |_: OperationRef| {
            Some(Branch {
                condition: Some(position),
                yields: false,
            })
        }
    };
    let context = new_context();
    let mut module = Module::parse(&context, include_str!("../../branch.mlir")).unwrap();
    context.attach_effects("my.peek", reads)?;
    opfx::run(&mut module, OPTIMIZE)?;
    assert_eq!(outline(&module), "peek peek poke");
    context.attach_branch("my.if", on(1))?;
    let error = opfx::run(&mut module, OPTIMIZE).unwrap_err().to_string();
    assert!(error.contains("no operand of type i1"));
    context.attach_branch("my.if", on(0))?;
    opfx::run(&mut module, OPTIMIZE)?;
    assert_eq!(outline(&module), "peek poke");
    Ok(())
}

#[test]
fn closures_run_on_worker_threads() -> Result<(), opfx::Error> {
    let context = new_context();
    let (caller, elsewhere) = (thread::current().id(), Arc::new(AtomicBool::new(false)));
    let seen = elsewhere.clone();
    context.attach_effects("my.peek", move |op| {
        seen.fetch_or(thread::current().id() != caller, SeqCst);
        reads(op)
    })?;
    opfx::run(&mut parse(&context), CSE)?;
    assert!(elsewhere.load(SeqCst));
    Ok(())
}

#[test]
fn replacing_detaching_and_refusal_each_drop_once() -> Result<(), opfx::Error> {
    let drops = Arc::default();
    let context = new_context();
    context.attach_effects("my.add", counted(&drops, None))?;
    context.attach_effects("my.add", counted(&drops, None))?;
    assert_eq!(drops.load(SeqCst), 1);
    context.detach_effects("my.add")?;
    assert_eq!(drops.load(SeqCst), 2);
    let refusal = context.attach_effects("arith.addi", counted(&drops, None));
    assert!(refusal.unwrap_err().to_string().contains("native model"));
    assert!(context.detach_speculatability("my.add").is_err());
    drop(context);
    assert_eq!(drops.load(SeqCst), 3);
    Ok(())
}

#[test]
fn a_panic_is_unknown_and_an_error() -> Result<(), opfx::Error> {
    let context = new_context();
    let mut module = parse(&context);
    context.attach_effects("my.poke", |_| panic!("no table"))?;
    for pipeline in [CSE, OPTIMIZE] {
        let error = opfx::run(&mut module, pipeline).unwrap_err().to_string();
        assert!(error.contains("'my.poke' failed: panicked: no table"));
    }
    context.attach_effects("my.poke", |_| Some(vec![Effect::Read(Target::Operand(2))]))?;
    let error = opfx::run(&mut module, CSE).unwrap_err().to_string();
    assert!(error.contains("the op has no operand 2"));

    context.attach_effects("my.poke", |_| None)?;
    opfx::run(&mut module, OPTIMIZE)?;
    context.attach_effects("my.add", |_| Some(vec![]))?;
    context.attach_speculatability("my.add", |_| panic!("no idea"))?;
    assert!(opfx::run(&mut module, OPTIMIZE).is_err());
    assert_eq!(outline(&module), "peek peek for add poke peek");
    Ok(())
}

#[test]
fn the_process_has_one_mlir() -> Result<(), opfx::Error> {
    // opfx refuses a context from any MLIR but its own.
    new_context().attach_effects("my.peek", reads)?;
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let libraries: BTreeSet<_> = (maps.lines())
        .filter_map(|line| line.rsplit('/').next())
        .filter(|name| name.starts_with("libMLIR") && !name.contains("ExecutionEngine"))
        .collect();
    assert_eq!(libraries.len(), 1, "{libraries:?}");
    Ok(())
}
