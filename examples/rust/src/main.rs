//! Describes three ops with closures, then optimises and prints the file that it is given.
//!
//! With `opfx` and MLIR 22's `llvm-config` first on the PATH: `cargo run -- ../client.mlir`.
//! `use_languages` in scripts/setup.sh lists the Debian packages that the crates need.

use melior::{Context, dialect::DialectRegistry, ir::Module, utility::register_all_dialects};
use opfx::{ContextExt, Effect, Speculatability, Target};
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string(env::args().nth(1).ok_or("give an MLIR file")?)?;
    let dialects = DialectRegistry::new();
    register_all_dialects(&dialects);
    let context = Context::new_with_registry(&dialects, true);
    context.set_allow_unregistered_dialects(true);

    context.attach_effects("my.peek", |_| Some(vec![Effect::Read(Target::Operand(0))]))?;
    context.attach_effects("my.poke", |_| Some(vec![Effect::Write(Target::Operand(0))]))?;
    context.attach_effects("my.add", |_| Some(vec![]))?;
    context.attach_speculatability("my.add", |_| Speculatability::Speculatable)?;

    let mut module = Module::parse(&context, &text).ok_or("the file does not parse")?;
    opfx::run(&mut module, "builtin.module(func.func(cse),opfx-optimize)")?;
    print!("{}", module.as_operation());
    Ok(())
}
