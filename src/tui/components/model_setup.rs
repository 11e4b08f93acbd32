//! Setting a model up, and choosing which is used for what.

use toml_edit::value;

use super::model_reading;
use crate::llm::{Caps, HeaderValue, Profile, Provider};
use crate::manuscript::capitalise;
use crate::project::ROLES;
use crate::tui::command::{Command, Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::tasks::task::Task;

/// Each with its usual address, and the variable in which its key is usually kept.
const SERVERS: [(&str, Provider, &str, &str); 10] = [
    ("Anthropic", Provider::Anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    ("OpenAI", Provider::OpenAi, "https://api.openai.com/v1", "OPENAI_API_KEY"),
    ("Gemini", Provider::OpenAi, "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    ("OpenRouter", Provider::OpenAi, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    ("Ollama", Provider::Ollama, "http://localhost:11434", ""),
    ("llama.cpp", Provider::OpenAi, "http://localhost:8080/v1", ""),
    ("LM Studio", Provider::OpenAi, "http://localhost:1234/v1", ""),
    ("vLLM", Provider::OpenAi, "http://localhost:8000/v1", ""),
    ("KoboldCpp", Provider::OpenAi, "http://localhost:5001/v1", ""),
    ("Another server like OpenAI's", Provider::OpenAi, "", ""),
];

const PROFILE_KEYS: [&str; 9] =
    ["provider", "base_url", "model", "key_env", "key_command", "context", "concurrency", "price_in", "price_out"];

#[derive(Default)]
pub struct ModelSetup;

pub enum Msg {
    Start,
    /// With what to say above the list of servers.
    ChooseServer(&'static str),
    AskAddress(Profile),
    /// These three come with a form's fields.
    SetAddress(Profile, Vec<String>),
    SetLimits(Profile, Vec<String>),
    SetCaps(Vec<String>),
    Listed(Profile, Result<Vec<String>, String>),
    AskModel(Profile),
    TryModel(Profile, String),
    Test(Profile),
    Tried(Profile, Result<String, String>),
    List,
    ShowProfile(String),
    AskLimits(Profile),
    /// With no role, it is used for all.
    Use {
        profile: String,
        role: Option<&'static str>,
    },
    ToggleReading,
    AskCaps,
    ShowSpending,
}

impl Message for Msg {}

impl Component for ModelSetup {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let settings = &mut cx.settings.preferences.models;
        match msg {
            Msg::Start => choose_server("Nothing of your story is sent until the last step has worked.", cx),
            Msg::ChooseServer(intro) => choose_server(intro, cx),
            Msg::AskAddress(profile) => ask_address(profile.clone(), "", cx),
            Msg::SetAddress(profile, answers) => set_address(profile.clone(), answers, cx),
            Msg::Listed(profile, listed) => choose_model(profile, listed, cx),
            Msg::AskModel(profile) => {
                let profile = profile.clone();
                cx.open(Dialog::ask("Model", "Its name, as the server knows it.", "", move |name| {
                    Msg::TryModel(profile.clone(), name)
                }));
            }
            Msg::TryModel(profile, model) => cx
                .await_task(&format!("Trying {model}"), Task::Try(Profile { model: model.clone(), ..profile.clone() })),
            Msg::Test(profile) => cx.await_task("Trying it", Task::Try(profile.clone())),
            Msg::Tried(profile, Ok(said)) => finish(profile.clone(), said, cx),
            Msg::Tried(profile, Err(cause)) => ask_address(profile.clone(), &format!("{}. ", capitalise(cause)), cx),
            Msg::List => list(cx),
            Msg::ShowProfile(name) => show_profile(name, "", cx),
            Msg::AskLimits(profile) => ask_limits(profile.clone(), cx),
            Msg::SetLimits(profile, answers) => match with_limits(profile.clone(), answers) {
                Ok(profile) => keep_profile(profile, cx),
                Err(error) => cx.say(error),
            },
            Msg::Use { profile, role } => {
                if role.is_none() {
                    for role in ROLES {
                        cx.settings.preferences.models.chosen.remove(role);
                        cx.store_preference(&["models", role], toml_edit::Item::None);
                    }
                }
                use_profile(role.unwrap_or("use"), profile, cx);
                list(cx);
            }
            Msg::ToggleReading => {
                settings.is_manual ^= true;
                let reading = if settings.is_manual { "manual" } else { "auto" };
                cx.store_preference(&["models", "reading"], value(reading));
                list(cx);
            }
            Msg::AskCaps => {
                let fields = [("Cost", shown(settings.daily.cost)), ("Tokens", shown(settings.daily.tokens))];
                let intro = "For all roles and all stories together. Blank is no cap.";
                cx.open(Dialog::form("Daily cap", intro, &fields, Msg::SetCaps));
            }
            Msg::SetCaps(answers) => match (number::<f64>(&answers[0]), number::<u32>(&answers[1])) {
                (Ok(cost), Ok(tokens)) => {
                    settings.daily = Caps { cost, tokens: tokens.map(|it| it as usize) };
                    cx.store_preference(&["models", "daily_cap"], cost.map(value).unwrap_or_default());
                    cx.store_preference(
                        &["models", "daily_tokens"],
                        tokens.map(|it| value(i64::from(it))).unwrap_or_default(),
                    );
                    list(cx);
                }
                (Err(error), _) | (_, Err(error)) => cx.say(error),
            },
            Msg::ShowSpending => cx.await_task("Reading the log", Task::Spending),
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        if matches!(news, News::ModelNeeded) {
            choose_server("That needs a model, and none is set up yet. Where is yours?", cx);
        }
    }
}

/// `Err` if it is neither blank nor a number.
fn number<T: std::str::FromStr>(text: &str) -> Result<Option<T>, String> {
    let digits = text.replace([',', '$', ' '], "");
    let parse = || digits.parse().ok().filter(|_| digits.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
    (!digits.is_empty())
        .then(|| parse().ok_or(format!("“{text}” is not a number, so nothing was changed.")))
        .transpose()
}

fn shown(number: Option<impl ToString>) -> String {
    number.map_or(String::new(), |it| it.to_string())
}

fn header_of(typed: &str) -> Option<(String, HeaderValue)> {
    let (name, value) = typed.split_once(':')?;
    let value = match value.trim().strip_prefix('$') {
        Some(variable) => HeaderValue::Variable { env: variable.into() },
        None => HeaderValue::Plain(value.trim().into()),
    };
    Some((name.trim().into(), value))
}

fn typed_header((name, value): (&String, &HeaderValue)) -> String {
    match value {
        HeaderValue::Plain(value) => format!("{name}: {value}"),
        HeaderValue::Variable { env } => format!("{name}: ${env}"),
        HeaderValue::Command { .. } => String::new(),
    }
}

fn choose_server(intro: &str, cx: &mut Context) {
    let mut items = Vec::new();
    for (name, provider, address, variable) in SERVERS {
        let (base_url, key_env) = (Some(address.into()), Some(variable.to_owned()).filter(|it| !it.is_empty()));
        let own = name.split(' ').take(if address.is_empty() { 1 } else { 2 }).collect::<String>().to_lowercase();
        let profile = Profile { name: own.replace('.', "-"), provider, base_url, key_env, ..Profile::default() };
        items.push(Item::new(name, "", Msg::AskAddress(profile)));
    }
    cx.open(Dialog::menu("Set up a model", items, 0).numbered().introduced(intro));
}

fn ask_address(profile: Profile, error: &str, cx: &mut Context) {
    let given = [&profile.base_url, &profile.key_env, &profile.key_command].map(|it| it.clone().unwrap_or_default());
    let mut fields: Vec<_> = ["Address", "Key variable", "or key command"].into_iter().zip(given).collect();
    fields.push(("Extra header", profile.headers.iter().next().map(typed_header).unwrap_or_default()));
    let like = if profile.provider == Provider::OpenAi { "http://HOST:PORT/v1" } else { "http://HOST:PORT" };
    let intro = format!(
        "{error}An address is like {like}. If the server needs a key, name the environment variable that holds it, or a \
         command that prints it. The key itself is never stored. A header is “name: value”, or for a secret \
         “name: $VARIABLE”. Enter contacts the server."
    );
    cx.open(Dialog::form("Set up a model", &intro, &fields, move |answers| Msg::SetAddress(profile.clone(), answers)));
}

fn set_address(mut profile: Profile, answers: &[String], cx: &mut Context) {
    let [variable, command] = [1, 2].map(|at| Some(answers[at].as_str()).filter(|it| !it.is_empty()));
    profile.base_url = Some(answers[0].clone());
    profile.key_command = command.map(Into::into);
    profile.key_env = if command.is_some() { None } else { variable.map(|name| name.trim_start_matches('$').into()) };
    profile.headers = header_of(&answers[3]).into_iter().collect();
    if profile.headers.is_empty() && !answers[3].is_empty() {
        return ask_address(profile, "That header has no colon. ", cx);
    }
    cx.await_task("Asking the server for its models", Task::List(profile));
}

fn choose_model(profile: &Profile, listed: &Result<Vec<String>, String>, cx: &mut Context) {
    let by_name = Item::new("Type the model's name", "", Msg::AskModel(profile.clone()));
    match listed {
        Ok(names) => {
            let items = names.iter().map(|name| Item::new(name, "", Msg::TryModel(profile.clone(), name.clone())));
            cx.open(Dialog::pick("Choose a model", items.chain([by_name]).collect(), 0));
        }
        Err(cause) => {
            let items = vec![Item::new("Change the address or the key", "", Msg::AskAddress(profile.clone())), by_name];
            cx.open(Dialog::menu("No models were listed", items, 0).introduced(&format!("{}.", capitalise(cause))));
        }
    }
}

/// Only a profile that has worked is stored, so a key typed in the wrong place never is.
fn finish(mut profile: Profile, said: &str, cx: &mut Context) {
    let known = &cx.settings.preferences.models.profiles;
    if known.get(&profile.name) == Some(&profile) {
        return cx.say(format!("{said}."));
    }
    let mut names = (1..).map(|copy| if copy == 1 { profile.name.clone() } else { format!("{}-{copy}", profile.name) });
    profile.name = names.find(|name| !known.contains_key(name)).unwrap_or_default();
    let (name, is_first) = (profile.name.clone(), known.is_empty());
    // While there is only one profile it is used unnamed, and a second must not leave that in doubt.
    let usual = known.keys().next().unwrap_or(&name).clone();
    if !cx.settings.preferences.models.chosen.contains_key("use") {
        use_profile("use", &usual, cx);
    }
    keep_profile(profile, cx);
    cx.send(model_reading::Msg::TakeAsGiven);
    let reading =
        if is_first { " From now on, a chapter that you edit is sent to it when you leave the chapter." } else { "" };
    show_profile(&name, &format!("{said}. It is saved as “{name}”.{reading}"), cx);
}

fn keep_profile(profile: Profile, cx: &mut Context) {
    let table = match toml_edit::ser::to_document(&profile) {
        Ok(table) => table,
        Err(error) => return cx.say(format!("The profile cannot be written: {error}. Nothing was changed.")),
    };
    let mut keys = PROFILE_KEYS.to_vec();
    // Headers that were written as a table of their own stay as they were written.
    if !cx.settings.preferences.models.profiles.contains_key(&profile.name) {
        keys.push("headers");
    }
    for key in keys {
        cx.store_preference(&["profile", &profile.name, key], table.get(key).cloned().unwrap_or_default());
    }
    cx.settings.preferences.models.profiles.insert(profile.name.clone(), profile);
}

fn use_profile(role: &str, name: &str, cx: &mut Context) {
    cx.settings.preferences.models.chosen.insert(role.into(), name.into());
    cx.store_preference(&["models", role], value(name));
}

fn show_profile(name: &str, intro: &str, cx: &mut Context) {
    let Some(profile) = cx.settings.preferences.models.profiles.get(name).cloned() else { return };
    let mut items = vec![
        Item::new("Done", "", Command::Nothing),
        Item::new(
            "Have a model read the book, after seeing the cost",
            "",
            model_reading::Msg::AskToStudy { judges: false },
        ),
        Item::new("Set its prices, context size and concurrency", "", Msg::AskLimits(profile.clone())),
        Item::new("Test it", "", Msg::Test(profile.clone())),
        Item::new("Use it for every role", "", Msg::Use { profile: name.into(), role: None }),
    ];
    for role in ROLES {
        items.push(Item::new(format!("Use it as the {role}"), "", Msg::Use { profile: name.into(), role: Some(role) }));
    }
    cx.open(Dialog::menu(&format!("{name}: {}", profile.model), items, 0).introduced(intro));
}

fn ask_limits(profile: Profile, cx: &mut Context) {
    let fields = [
        ("Price in", shown(profile.price_in)),
        ("Price out", shown(profile.price_out)),
        ("Context", shown(profile.context)),
        ("Requests at once", shown(profile.concurrency)),
    ];
    let intro = "Prices are for a million tokens. Leave the context blank if the server gives it.";
    cx.open(Dialog::form(&profile.name.clone(), intro, &fields, move |answers| {
        Msg::SetLimits(profile.clone(), answers)
    }));
}

fn with_limits(profile: Profile, answers: &[String]) -> Result<Profile, String> {
    let (price_in, price_out) = (number(&answers[0])?, number(&answers[1])?);
    Ok(Profile { price_in, price_out, context: number(&answers[2])?, concurrency: number(&answers[3])?, ..profile })
}

fn list(cx: &mut Context) {
    let (settings, analysis) = (&cx.settings.preferences.models, cx.session.analysis());
    let (named, mut items) = (analysis.and_then(|it| it.work.profile.as_deref()), Vec::new());
    for profile in settings.profiles.values() {
        let is_its = |role: &&str| settings.profile(role, named).is_ok_and(|it| it.name == profile.name);
        let roles: Vec<&str> = ROLES.into_iter().filter(is_its).collect();
        let aside = if roles.len() == ROLES.len() { "every role".into() } else { roles.join(", ") };
        let label = format!("{}: {} at {}", profile.name, profile.model, profile.host());
        items.push(Item::new(label, aside, Msg::ShowProfile(profile.name.clone())));
    }
    let caps = [settings.daily.cost.map(|it| format!("${it}")), settings.daily.tokens.map(|it| format!("{it} tokens"))];
    items.extend([
        Item::new("Set up a model", "", Msg::ChooseServer("")),
        Item::new(
            "Read edited chapters",
            if settings.is_manual { "only when asked" } else { "automatically" },
            Msg::ToggleReading,
        ),
        Item::new("Daily cap", caps.into_iter().flatten().collect::<Vec<_>>().join(", "), Msg::AskCaps),
        Item::new("Spending", "", Msg::ShowSpending),
    ]);
    let mut said = match &settings.from_environment {
        Some(Ok(it)) => vec![format!("The environment sets {} at {} for every role.", it.model, it.host())],
        Some(Err(error)) => vec![format!("{error}.")],
        None => Vec::new(),
    };
    said.extend(analysis.into_iter().flat_map(|it| it.models_said()));
    cx.open(Dialog::menu("Models", items, 0).introduced(&said.join(" ")));
}
