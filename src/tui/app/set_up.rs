//! Setting a model up, and choosing which is used for what.

use toml_edit::value;

use super::App;
use crate::llm::{HeaderValue, Profile, Provider};
use crate::manuscript::capitalise;
use crate::project::ROLES;
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::Task;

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

impl App {
    pub(super) fn choose_provider(&mut self, intro: &str) {
        let item = |(name, provider, address, variable): (&str, Provider, &str, &str)| {
            let (base_url, key_env) = (Some(address.into()), Some(variable.to_owned()).filter(|it| !it.is_empty()));
            let own = name.split(' ').take(if address.is_empty() { 1 } else { 2 }).collect::<String>().to_lowercase();
            let profile = Profile { name: own.replace('.', "-"), provider, base_url, key_env, ..Profile::default() };
            Item::run(name, "", move |app| app.ask_address(profile.clone(), ""))
        };
        self.open(
            Dialog::menu("Set up a model", SERVERS.into_iter().map(item).collect(), 0).numbered().introduced(intro),
        );
    }

    fn ask_address(&mut self, profile: Profile, fault: &str) {
        let given =
            [&profile.base_url, &profile.key_env, &profile.key_command].map(|it| it.clone().unwrap_or_default());
        let mut fields: Vec<_> = ["Address", "Key variable", "or key command"].into_iter().zip(given).collect();
        fields.push(("Extra header", profile.headers.iter().next().map(typed_header).unwrap_or_default()));
        let like = if profile.provider == Provider::OpenAi { "http://HOST:PORT/v1" } else { "http://HOST:PORT" };
        let intro = format!(
            "{fault}An address is like {like}. If the server needs a key, name the environment variable that holds it, or a command that prints it. The key itself is never stored. A header is “name: value”, or for a secret “name: $VARIABLE”. Enter contacts the server."
        );
        self.open(Dialog::form("Set up a model", &intro, &fields, move |answers| {
            let [base_url, key_env, key_command] =
                [0, 1, 2].map(|at| Some(answers[at].clone()).filter(|it| !it.is_empty()));
            let key_env = key_env.map(|name| name.trim_start_matches('$').into()).filter(|_| key_command.is_none());
            let headers = header_of(&answers[3]).into_iter().collect();
            let profile = Profile {
                base_url: Some(base_url.unwrap_or_default()),
                key_env,
                key_command,
                headers,
                ..profile.clone()
            };
            if profile.headers.is_empty() && !answers[3].is_empty() {
                return Choice::run(move |app| app.ask_address(profile.clone(), "That header has no colon. "));
            }
            Choice::run(move |app| app.await_task("Asking the server for its models", Task::List(profile.clone())))
        }));
    }

    fn try_model(&mut self, profile: &Profile, model: &str) {
        self.await_task(&format!("Trying {model}"), Task::Try(Profile { model: model.into(), ..profile.clone() }));
    }

    pub(super) fn choose_model(&mut self, profile: Profile, listed: Result<Vec<String>, String>) {
        let own = profile.clone();
        let by_name = Item::run("Type the model's name", "", move |app| {
            let profile = own.clone();
            app.open(Dialog::ask("Model", "Its name, as the server knows it.", "", move |app, name| {
                app.try_model(&profile, name)
            }))
        });
        let item = |name: String| {
            let profile = profile.clone();
            Item::run(name.clone(), "", move |app| app.try_model(&profile, &name))
        };
        match listed {
            Ok(names) => {
                self.open(Dialog::pick("Choose a model", names.into_iter().map(item).chain([by_name]).collect(), 0))
            }
            Err(cause) => {
                let again =
                    Item::run("Change the address or the key", "", move |app| app.ask_address(profile.clone(), ""));
                self.open(
                    Dialog::menu("No models were listed", vec![again, by_name], 0)
                        .introduced(&format!("{}.", capitalise(&cause))),
                );
            }
        }
    }

    /// Only a profile that has worked is stored, so a key typed in the wrong place never is.
    pub(super) fn finish_set_up(&mut self, mut profile: Profile, outcome: Result<String, String>) {
        let said = match outcome {
            Ok(said) => said,
            Err(cause) => return self.ask_address(profile, &format!("{}. ", capitalise(&cause))),
        };
        let known = &self.settings.preferences.models.profiles;
        if known.get(&profile.name) == Some(&profile) {
            return self.say(format!("{said}."));
        }
        let mut names =
            (1..).map(|copy| if copy == 1 { profile.name.clone() } else { format!("{}-{copy}", profile.name) });
        profile.name = names.find(|name| !known.contains_key(name)).unwrap_or_default();
        let (name, is_first) = (profile.name.clone(), known.is_empty());
        // While there is only one profile it is used unnamed, and a second must not leave that in doubt.
        let usual = known.keys().next().unwrap_or(&name).clone();
        if !self.settings.preferences.models.chosen.contains_key("use") {
            self.use_profile("use", &usual);
        }
        self.keep_profile(profile);
        self.models.given = self.contents.clone();
        let reading = if is_first {
            " From now on, a chapter that you edit is sent to it when you leave the chapter."
        } else {
            ""
        };
        self.profile_menu(&name, &format!("{said}. It is saved as “{name}”.{reading}"));
    }

    fn keep_profile(&mut self, profile: Profile) {
        let table = match toml_edit::ser::to_document(&profile) {
            Ok(table) => table,
            Err(error) => return self.say(format!("The profile cannot be written: {error}. Nothing was changed.")),
        };
        for key in [
            "provider",
            "base_url",
            "model",
            "key_env",
            "key_command",
            "context",
            "concurrency",
            "price_in",
            "price_out",
            "headers",
        ] {
            // Headers that were written as a table of their own stay as they were written.
            if key != "headers" || !self.settings.preferences.models.profiles.contains_key(&profile.name) {
                self.store(&["profile", &profile.name, key], table.get(key).cloned().unwrap_or_default());
            }
        }
        self.settings.preferences.models.profiles.insert(profile.name.clone(), profile);
    }

    fn use_profile(&mut self, role: &str, name: &str) {
        self.settings.preferences.models.chosen.insert(role.into(), name.into());
        self.store(&["models", role], value(name));
    }

    fn profile_menu(&mut self, name: &str, intro: &str) {
        let Some(profile) = self.settings.preferences.models.profiles.get(name).cloned() else { return };
        let item = |label: &str, run: fn(&mut App, &Profile)| {
            let profile = profile.clone();
            Item::run(label, "", move |app| run(app, &profile))
        };
        let mut items = vec![
            Item::new("Done", "", Choice::Nothing),
            item("Have a model read the book, after seeing the cost", |app, _| app.ask_to_study(false)),
            item("Set its prices, context size and concurrency", App::ask_limits),
            item("Test it", |app, profile| app.await_task("Trying it", Task::Try(profile.clone()))),
            item("Use it for every role", |app, profile| {
                for role in ROLES {
                    app.settings.preferences.models.chosen.remove(role);
                    app.store(&["models", role], toml_edit::Item::None);
                }
                app.use_profile("use", &profile.name);
                app.list_models();
            }),
        ];
        items.extend(ROLES.map(|role| {
            let name = name.to_owned();
            Item::run(format!("Use it as the {role}"), "", move |app| {
                app.use_profile(role, &name);
                app.list_models();
            })
        }));
        self.open(Dialog::menu(&format!("{name}: {}", profile.model), items, 0).introduced(intro));
    }

    fn ask_limits(&mut self, profile: &Profile) {
        let fields = [
            ("Price in", shown(profile.price_in)),
            ("Price out", shown(profile.price_out)),
            ("Context", shown(profile.context)),
            ("Requests at once", shown(profile.concurrency)),
        ];
        let (intro, profile) =
            ("Prices are for a million tokens. Leave the context blank if the server gives it.", profile.clone());
        self.open(Dialog::form(&profile.name.clone(), intro, &fields, move |answers| {
            let changed = (|| {
                let (price_in, price_out) = (number(&answers[0])?, number(&answers[1])?);
                Ok(Profile {
                    price_in,
                    price_out,
                    context: number(&answers[2])?,
                    concurrency: number(&answers[3])?,
                    ..profile.clone()
                })
            })();
            Choice::run(move |app| {
                changed.clone().map(|it| app.keep_profile(it)).unwrap_or_else(|fault: String| app.say(fault))
            })
        }));
    }

    fn ask_caps(&mut self) {
        let caps = self.settings.preferences.models.daily;
        let fields = [("Cost", shown(caps.cost)), ("Tokens", shown(caps.tokens))];
        self.open(Dialog::form(
            "Daily cap",
            "For all roles and all stories together. Blank is no cap.",
            &fields,
            |answers| {
                let given = number::<f64>(&answers[0]).and_then(|cost| Ok((cost, number::<u32>(&answers[1])?)));
                Choice::run(move |app| match given.clone() {
                    Ok((cost, tokens)) => {
                        app.settings.preferences.models.daily =
                            crate::llm::Caps { cost, tokens: tokens.map(|it| it as usize) };
                        app.store(&["models", "daily_cap"], cost.map(value).unwrap_or_default());
                        app.store(
                            &["models", "daily_tokens"],
                            tokens.map(|it| value(i64::from(it))).unwrap_or_default(),
                        );
                        app.list_models();
                    }
                    Err(fault) => app.say(fault),
                })
            },
        ));
    }

    pub(super) fn list_models(&mut self) {
        let (settings, named) =
            (&self.settings.preferences.models, self.analysis.as_ref().and_then(|it| it.work.profile.as_deref()));
        let item = |profile: &Profile| {
            let roles =
                ROLES.into_iter().filter(|role| settings.profile(role, named).is_ok_and(|it| it.name == profile.name));
            let (name, roles) = (profile.name.clone(), roles.collect::<Vec<_>>());
            let aside = if roles.len() == ROLES.len() { "every role".into() } else { roles.join(", ") };
            Item::run(format!("{name}: {} at {}", profile.model, profile.host()), aside, move |app| {
                app.profile_menu(&name, "")
            })
        };
        let mut items: Vec<Item> = settings.profiles.values().map(item).collect();
        let caps =
            [settings.daily.cost.map(|it| format!("${it}")), settings.daily.tokens.map(|it| format!("{it} tokens"))];
        items.extend([
            Item::run("Set up a model", "", |app| app.choose_provider("")),
            Item::run(
                "Read edited chapters",
                if settings.is_manual { "only when asked" } else { "automatically" },
                |app| {
                    app.settings.preferences.models.is_manual ^= true;
                    app.store(
                        &["models", "reading"],
                        value(if app.settings.preferences.models.is_manual { "manual" } else { "auto" }),
                    );
                    app.list_models();
                },
            ),
            Item::run("Daily cap", caps.into_iter().flatten().collect::<Vec<_>>().join(", "), App::ask_caps),
            Item::run("Spending", "", |app| app.await_task("Reading the log", Task::Spending)),
        ]);
        let outranked = settings.from_environment.iter().map(|it| match it {
            Ok(it) => format!("The environment sets {} at {} for every role.", it.model, it.host()),
            Err(fault) => format!("{fault}."),
        });
        let said = outranked.chain(self.analysis.iter().flat_map(|it| it.models_said())).collect::<Vec<_>>().join(" ");
        self.open(Dialog::menu("Models", items, 0).introduced(&said));
    }
}
