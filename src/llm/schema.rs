//! The shape of a structured reply: sent as a JSON schema, and checked here since a server may ignore it.

use serde_json::{Map, Value, json};

/// What stands for text in a reply that only echoes the shape.
fn is_placeholder(text: &str) -> bool {
    ["string", "text", "...", "…"].contains(&text) || text.starts_with('<') && text.ends_with('>') && text.len() < 40
}

/// Every field is required and no other is allowed, which is all that strict servers take.
#[derive(Clone, Debug)]
pub enum Schema {
    Text,
    Number,
    OneOf(Vec<&'static str>),
    List(Box<Schema>),
    Object(Vec<(&'static str, Schema)>),
}

impl Schema {
    pub fn list_of(fields: Vec<(&'static str, Schema)>) -> Schema {
        Schema::List(Box::new(Schema::Object(fields)))
    }

    pub fn texts() -> Schema {
        Schema::List(Box::new(Schema::Text))
    }

    pub fn json(&self) -> Value {
        match self {
            Schema::Text => json!({"type": "string"}),
            Schema::Number => json!({"type": "number"}),
            Schema::OneOf(words) => json!({"type": "string", "enum": words}),
            Schema::List(item) => json!({"type": "array", "items": item.json()}),
            Schema::Object(fields) => json!({
                "type": "object",
                "properties": fields.iter().map(|(name, it)| (name.to_string(), it.json())).collect::<Map<_, _>>(),
                "required": fields.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
                "additionalProperties": false,
            }),
        }
    }

    pub fn as_instruction(&self) -> String {
        format!("\n\nReply with one JSON object and nothing else. Its schema:\n{}", self.json())
    }

    /// The value in exactly this shape, with slips of type mended. The error says where it differs, for the model.
    pub fn conform(&self, value: &Value, path: &str) -> Result<Value, String> {
        let wrong = |wanted: &str| format!("{path} must be {wanted}");
        Ok(match (self, value) {
            (Schema::Text, Value::String(_)) | (Schema::Number, Value::Number(_)) => value.clone(),
            (Schema::Text, Value::Number(_) | Value::Bool(_)) => value.to_string().into(),
            (Schema::Text, Value::Null) => "".into(),
            (Schema::Text, _) => return Err(wrong("a string")),
            (Schema::Number, _) => {
                let number =
                    value.as_str().and_then(|text| text.trim().parse::<f64>().ok()).filter(|it| it.is_finite());
                number.ok_or_else(|| wrong("a number"))?.into()
            }
            (Schema::OneOf(words), _) => {
                let given = value.as_str().unwrap_or_default().trim().to_lowercase().replace([' ', '-'], "_");
                let word = words.iter().find(|word| **word == given);
                (*word.ok_or_else(|| wrong(&format!("one of {}", words.join(", "))))?).into()
            }
            (Schema::List(item), Value::Array(items)) => {
                let conform = |(at, value)| item.conform(value, &format!("{path}[{at}]"));
                items.iter().enumerate().map(conform).collect::<Result<_, _>>()?
            }
            (Schema::List(_), _) => return Err(wrong("a list")),
            (Schema::Object(fields), Value::Object(given)) => {
                let texts = fields.iter().filter(|(_, schema)| matches!(schema, Schema::Text));
                let mut filled = texts
                    .clone()
                    .filter_map(|(name, _)| given.get(*name)?.as_str())
                    .filter(|it| !it.is_empty())
                    .peekable();
                if texts.count() > 1 && filled.peek().is_some() && filled.all(is_placeholder) {
                    return Err(wrong("an answer, and not an example"));
                }
                // A missing list must not pass for an empty one, which means that nothing was found.
                let field = |(name, schema): &(&str, Schema)| {
                    let value = schema.conform(given.get(*name).unwrap_or(&Value::Null), &format!("{path}.{name}"))?;
                    Ok((name.to_string(), value))
                };
                Value::Object(fields.iter().map(field).collect::<Result<_, String>>()?)
            }
            (Schema::Object(_), _) => return Err(wrong("an object")),
        })
    }
}
