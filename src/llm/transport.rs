//! HTTP to one server: where a request goes, when to try again, and a response as a run of JSON events.

use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Response, Url};
use serde_json::Value;

use super::failure::Complaint;
use super::profile::Secrets;
use super::{Failure, FailureKind, Profile, Provider};

/// No reply is near this, so a server that sends more has gone wrong.
const LARGEST_RESPONSE: usize = 64 << 20;
const LOOK_UP_WITHIN: Duration = Duration::from_secs(15);

/// For the body of an error, once its status has come.
const ERROR_WITHIN: Duration = Duration::from_secs(5);

pub struct Transport {
    http: reqwest::Client,
    base: Url,
    provider: Provider,
    key: Option<String>,
    headers: HeaderMap,
    /// What no message may repeat.
    secrets: Vec<String>,
    host: String,
}

/// A request that the server did not take.
pub struct RequestError {
    pub failure: Failure,
    pub complaint: Complaint,
    /// The wait that the server asks for.
    pub wait: Option<Duration>,
    pub may_retry: bool,
}

impl From<Failure> for RequestError {
    fn from(failure: Failure) -> RequestError {
        let may_retry = matches!(failure.kind, FailureKind::Passing | FailureKind::Unreachable);
        RequestError { failure, complaint: Complaint::default(), wait: None, may_retry }
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |name: &str, each: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * each).ok();
    let date = || httpdate::parse_http_date(text("retry-after")?).ok();
    let until = || Some(date()?.duration_since(SystemTime::now()).unwrap_or_default());
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(until)
}

impl Transport {
    pub fn new(profile: &Profile, Secrets { key, headers: own, all: secrets }: Secrets) -> Result<Transport, Failure> {
        let (base, mut headers) = (profile.address()?, HeaderMap::new());
        for (name, value) in own {
            let (Ok(name), Ok(value)) = (HeaderName::try_from(name.trim()), HeaderValue::try_from(value.trim())) else {
                let cause = "has a header with odd characters in its name or its value. Fix it under `headers`";
                return Err(Failure::new(FailureKind::Setup, format!("the profile “{}” {cause}", profile.name)));
            };
            headers.insert(name, value);
        }
        // A local server may think for minutes before its first token. A redirect would carry the key elsewhere.
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("throughline/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(20))
            .read_timeout(profile.patience())
            .redirect(reqwest::redirect::Policy::none());
        if profile.is_local() {
            http = http.no_proxy();
        }
        if base.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let unready = |error| {
            Failure::new(FailureKind::Setup, format!("cannot set up HTTPS: {}. Install CA certificates", cause(&error)))
        };
        Ok(Transport {
            http: http.build().map_err(unready)?,
            base,
            provider: profile.provider,
            key,
            headers,
            secrets,
            host: profile.host(),
        })
    }

    /// A path that starts with `/` is beside an address's `/v1`, and any other is under the address.
    fn request(&self, path: &str, body: Option<&Value>) -> reqwest::RequestBuilder {
        let (mut url, own) = (self.base.clone(), self.base.path().trim_end_matches('/'));
        let (path, query) = path.split_once('?').map_or((path, self.base.query()), |(path, query)| (path, Some(query)));
        url.set_path(&if path.starts_with('/') {
            own.trim_end_matches("/v1").to_owned() + path
        } else {
            format!("{own}/{path}")
        });
        url.set_query(query);
        let request = match body {
            Some(body) => self.http.post(url).header(CONTENT_TYPE, "application/json").body(body.to_string()),
            None => self.http.get(url),
        };
        let request = match (self.provider, &self.key) {
            (Provider::Anthropic, Some(key)) => {
                request.header("anthropic-version", "2023-06-01").header("x-api-key", key)
            }
            (Provider::Anthropic, None) => request.header("anthropic-version", "2023-06-01"),
            (_, Some(key)) => request.bearer_auth(key),
            (_, None) => request,
        };
        request.headers(self.headers.clone())
    }

    pub fn failed(&self, complaint: Complaint) -> Box<RequestError> {
        let failure = complaint.failure(&self.host, &self.secrets);
        Box::new(RequestError { wait: complaint.wait, complaint, ..failure.into() })
    }

    pub fn silence(&self) -> Box<RequestError> {
        let message = format!("{} fell silent for too long. Try again, or raise the profile's timeout", self.host);
        Box::new(Failure::new(FailureKind::Passing, message).into())
    }

    fn broken(&self, error: &reqwest::Error) -> Box<RequestError> {
        let (host, cause) = (&self.host, cause(error));
        let (kind, message) = if error.is_connect() {
            (
                FailureKind::Unreachable,
                format!("cannot reach {host}: {cause}. Check that the server is running, and its address"),
            )
        } else if error.is_timeout() {
            return self.silence();
        } else {
            (FailureKind::Passing, format!("the connection to {host} broke: {cause}. Try again"))
        };
        Box::new(Failure::new(kind, message).into())
    }

    async fn answered(&self, request: reqwest::RequestBuilder) -> Result<Events<'_>, Box<RequestError>> {
        let response = request.send().await.map_err(|error| self.broken(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut events =
            Events { transport: self, response, unread: Vec::new(), lines: Vec::new(), size: 0, has_ended: false };
        if status.is_success() {
            return Ok(events);
        }
        let body = async { while events.size < 1 << 16 && events.read_more().await.unwrap_or(false) {} };
        let _ = tokio::time::timeout(ERROR_WITHIN, body).await;
        let mut failed = self.failed(Complaint::from_body(status.as_u16(), &String::from_utf8_lossy(&events.unread)));
        let told = headers
            .get("x-should-retry")
            .map(|it| it == "true")
            .filter(|_| failed.failure.kind != FailureKind::Billing);
        (failed.may_retry, failed.wait) = (told.unwrap_or(failed.may_retry), asked_wait(&headers).or(failed.wait));
        Err(failed)
    }

    pub async fn stream(&self, path: &str, body: &Value) -> Result<Events<'_>, Box<RequestError>> {
        self.answered(self.request(path, Some(body))).await
    }

    /// A small answer about the server or its models.
    pub async fn look_up(&self, path: &str, body: Option<&Value>) -> Result<Value, Failure> {
        let answer = async { self.answered(self.request(path, body).timeout(LOOK_UP_WITHIN)).await?.next().await };
        Ok(answer.await.map_err(|failed| failed.failure)?.unwrap_or_default())
    }
}

/// The innermost cause, which is the plain one and never holds the address.
fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or("no cause was given".into(), ToString::to_string)
}

/// Server-sent events, lines of JSON or one JSON document, whichever comes. Dropping it cancels the request.
pub struct Events<'a> {
    transport: &'a Transport,
    response: Response,
    unread: Vec<u8>,
    /// The lines so far of an event or a document that takes several.
    lines: Vec<u8>,
    size: usize,
    has_ended: bool,
}

impl Events<'_> {
    async fn read_more(&mut self) -> Result<bool, Box<RequestError>> {
        let chunk = self.response.chunk().await.map_err(|error| self.transport.broken(&error))?;
        self.unread.extend(chunk.as_deref().unwrap_or_default());
        self.size += chunk.as_ref().map_or(0, |it| it.len());
        if self.size > LARGEST_RESPONSE {
            Err(Box::new(Failure::new(FailureKind::Malformed, "the server sends without end. Check its log").into()))
        } else {
            Ok(chunk.is_some())
        }
    }

    async fn line(&mut self) -> Result<Option<Vec<u8>>, Box<RequestError>> {
        let mut searched = 0;
        loop {
            if let Some(end) = memchr::memchr2(b'\n', b'\r', &self.unread[searched..]) {
                return Ok(Some(self.unread.drain(..=searched + end).collect()));
            }
            searched = self.unread.len();
            if self.has_ended || !self.read_more().await? {
                self.has_ended = true;
                return Ok(Some(std::mem::take(&mut self.unread)).filter(|rest| !rest.is_empty()));
            }
        }
    }

    pub async fn next(&mut self) -> Result<Option<Value>, Box<RequestError>> {
        while let Some(line) = self.line().await? {
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let data = line.strip_prefix(b"data:").unwrap_or(line).trim_ascii_end();
            if data.trim_ascii() == b"[DONE]" {
                break;
            }
            // llama.cpp once sent a stream's error as a field of its own.
            if let Some(Ok(error)) = line.strip_prefix(b"error:").map(serde_json::from_slice::<Value>) {
                return Ok(Some(serde_json::json!({"error": error})));
            }
            if [":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field.as_bytes())) {
                continue;
            }
            self.lines.extend(data);
            // Only the last line of a document that is laid out starts with its closing brace.
            let may_be_whole = data.ends_with(b"}") && (line.starts_with(b"data:") || !line.starts_with(b" "));
            if let Some(Ok(event)) = may_be_whole.then(|| serde_json::from_slice(&self.lines)) {
                self.lines.clear();
                return Ok(Some(event));
            }
        }
        match serde_json::from_slice(&std::mem::take(&mut self.lines)) {
            Err(error) if error.is_eof() => Ok(None),
            Err(_) => {
                let message = format!("{} sent something that is not JSON. Check the address", self.transport.host);
                Err(Box::new(Failure::new(FailureKind::Malformed, message).into()))
            }
            Ok(event) => Ok(Some(event)),
        }
    }
}
