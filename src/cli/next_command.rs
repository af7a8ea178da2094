//! The command that the report tells its reader to run next: this one, with the decisions.

use crate::files::geocode::DEFAULT_DECISIONS;

/// What stands for a service's URL that holds a password or a key, since reports are passed around.
const HIDDEN_URL: &str = "YOUR_URL";

pub fn next_command(has_decisions: bool) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    // Python's interpreter has arguments of its own before ours.
    let arguments = arguments.skip_while(|argument| argument != "geocode").skip(1);
    let mut words = vec!["facteur geocode".to_owned()];
    if !has_decisions {
        words.push(format!("--decisions {DEFAULT_DECISIONS}"));
    }
    words.extend(arguments.map(|argument| quoted(&without_secret(argument))));
    words.join(" ")
}

fn without_secret(argument: String) -> String {
    if !(argument.contains("://") && argument.contains(['@', '?'])) {
        return argument;
    }
    match argument.split_once('=').filter(|_| argument.starts_with("--")) {
        Some((flag, _)) => format!("{flag}={HIDDEN_URL}"),
        None => HIDDEN_URL.to_owned(),
    }
}

fn quoted(argument: &str) -> String {
    // It fails only on a null byte, which no argument can hold.
    shlex::try_quote(argument).unwrap_or_default().into_owned()
}
