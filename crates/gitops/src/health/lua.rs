//! Runs a user's check in a Lua state of its own, within limits. `sandbox.lua` decides what it may call.

use std::{
    cell::Cell,
    rc::Rc,
    time::{Duration, Instant},
};

use fairway_manifest::Value;
use mlua::{Error, HookTriggers, Lua, LuaOptions, LuaString, StdLib, Value as LuaValue, VmState, chunk::ChunkMode};

use super::{Health, Status, pattern};

const MAX_BYTES: usize = 32 << 20;
/// Instructions, and steps of pattern matching.
const MAX_STEPS: usize = 10_000_000;
/// One instruction can copy megabytes, so counting them is not enough.
const MAX_TIME: Duration = Duration::from_secs(1);
const STEPS_PER_HOOK: u32 = 100;
const MAX_MESSAGE_CHARS: usize = 4096;

/// `None` if the script returns nothing, or an empty table.
pub fn run(source: &str, has_libraries: bool, object: &Value) -> Result<Option<Health>, String> {
    evaluate(source, has_libraries, object).map_err(|error| cause(&error))
}

fn evaluate(source: &str, has_libraries: bool, object: &Value) -> mlua::Result<Option<Health>> {
    let optional = if has_libraries { StdLib::STRING | StdLib::MATH } else { StdLib::NONE };
    let lua = Lua::new_with(StdLib::TABLE | StdLib::OS | optional, LuaOptions::new())?;
    lua.set_memory_limit(MAX_BYTES)?;
    lua.globals().set("obj", convert(&lua, object)?)?;
    confine(&lua)?;
    let result = match lua.load(source).set_name("=health.lua").set_mode(ChunkMode::Text).call(())? {
        LuaValue::Nil => return Ok(None),
        LuaValue::Table(table) if table.is_empty() => return Ok(None),
        LuaValue::Table(table) => table,
        other => return Err(Error::runtime(format!("it returned a {}, not a table", other.type_name()))),
    };
    let text = |key: &str| match result.raw_get(key)? {
        LuaValue::Nil => Ok(String::new()),
        LuaValue::String(text) => Ok(shorten(&text.to_string_lossy())),
        _ => Err(Error::runtime(format!("its `{key}` is not a string"))),
    };
    let name = text("status")?;
    let status = Status::parse(&name).ok_or_else(|| Error::runtime(format!("`{name}` is not a health status")))?;
    Ok(Some(Health(status, text("message")?)))
}

struct Budget {
    steps: Cell<usize>,
    start: Instant,
}

impl Budget {
    /// Once this has failed it always does, so a script gains nothing by catching the error.
    fn spend(&self, steps: usize) -> mlua::Result<()> {
        self.steps.set(self.steps.get().saturating_sub(steps));
        if self.steps.get() == 0 {
            Err(Error::runtime(format!("it went over the limit of {MAX_STEPS} steps")))
        } else if self.start.elapsed() > MAX_TIME {
            Err(Error::runtime(format!("it went over the limit of {MAX_TIME:?}")))
        } else {
            Ok(())
        }
    }
}

fn confine(lua: &Lua) -> mlua::Result<()> {
    let budget = Rc::new(Budget { steps: Cell::new(MAX_STEPS), start: Instant::now() });
    let (for_spend, for_search) = (budget.clone(), budget.clone());
    let spend = lua.create_function(move |_, steps: f64| for_spend.spend(steps as usize))?;
    let search =
        lua.create_function(move |_, (text, pattern, start, is_all): (LuaString, LuaString, usize, bool)| {
            let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
            for_search.spend(pattern::cost(&pattern, &text, start, is_all, for_search.steps.get()))
        })?;
    lua.load(include_str!("sandbox.lua")).set_name("=sandbox").call::<()>((spend, search))?;
    lua.set_hook(HookTriggers::new().every_nth_instruction(STEPS_PER_HOOK), move |_, _| {
        budget.spend(STEPS_PER_HOOK as usize).map(|()| VmState::Continue)
    })
}

fn convert(lua: &Lua, value: &Value) -> mlua::Result<LuaValue> {
    Ok(match value {
        Value::Null => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(*flag),
        Value::Int(number) => LuaValue::Number(*number as f64),
        Value::Float(number) => LuaValue::Number(*number),
        Value::String(text) => LuaValue::String(lua.create_string(text.as_str())?),
        Value::Array(_) | Value::Object(_) => {
            let table = lua.create_table()?;
            // A null would end the list for `ipairs`.
            for item in value.items().iter().filter(|item| !item.is_null()) {
                table.raw_push(convert(lua, item)?)?;
            }
            for entry in value.entries() {
                table.raw_set(entry.key.as_str(), convert(lua, &entry.value)?)?;
            }
            LuaValue::Table(table)
        }
    })
}

fn cause(error: &Error) -> String {
    match error {
        Error::CallbackError { cause: inner, .. } => cause(inner),
        Error::MemoryError(_) => format!("it went over the limit of {} MiB", MAX_BYTES >> 20),
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => {
            shorten(message.split("\nstack traceback:").next().unwrap_or_default())
        }
        other => shorten(&other.to_string()),
    }
}

fn shorten(text: &str) -> String {
    text.chars().take(MAX_MESSAGE_CHARS).collect()
}
