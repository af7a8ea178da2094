//! Drives a headless Chromium, through the `chromedriver` on the `PATH`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync";

pub struct Browser {
    driver: Child,
    /// The session's.
    url: String,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let mut driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let started = lines.find(|line| line.contains("started successfully")).unwrap();
        let port = started.rsplit(' ').next().unwrap().trim_end_matches('.');
        let mut browser = Self { driver, url: format!("http://127.0.0.1:{port}/session") };

        // Chromium's sandbox does not run as root. This process wrote the page, so it is the page's owner.
        let is_root = page.metadata().unwrap().uid() == 0;
        let flags: Vec<_> = FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", &json!({"capabilities": {"alwaysMatch": options}}));
        browser.url = format!("{}/{}", browser.url, session["sessionId"].as_str().unwrap());
        browser.post("/url", &json!({"url": format!("file://{}", page.display())}));
        browser
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), &json!({}));
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.element(selector)), &json!({"text": text}));
    }

    /// Errors, and what the page's security policy blocked.
    pub fn console(&self) -> Value {
        self.post("/se/log", &json!({"type": "browser"}))
    }

    fn element(&self, selector: &str) -> String {
        let found = self.post("/element", &json!({"using": "css selector", "value": selector}));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let response = agent().post(format!("{}{path}", self.url)).send(body.to_string()).unwrap();
        let is_success = response.status().is_success();
        let mut answer: Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        assert!(is_success, "{path}: {answer}");
        answer["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        agent().delete(&self.url).call().ok();
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent()
}
