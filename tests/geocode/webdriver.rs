//! Drives a headless Chromium, through the `chromedriver` on the `PATH`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync";
const PATIENCE: Duration = Duration::from_secs(60);
/// WebDriver's key for an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// WebDriver's codes for keys.
pub const ENTER: &str = "\u{e007}";
pub const DOWN: &str = "\u{e015}";
const ERASE_ALL: &str = "\u{e009}a\u{e000}\u{e003}";

/// Widths in pixels.
pub const DESKTOP: u32 = 1280;
pub const PHONE: u32 = 360;

pub struct Browser {
    driver: Child,
    /// The session's.
    url: String,
    downloads: tempfile::TempDir,
}

impl Browser {
    /// Opens a report.
    pub fn open(page: &Path, width: u32) -> Self {
        let browser = Self::visit(&format!("file://{}", page.display()), width);
        browser.wait_for_page();
        browser
    }

    pub fn visit(url: &str, width: u32) -> Self {
        let mut driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let started = lines.find(|line| line.contains("started successfully")).unwrap();
        let port = started.rsplit(' ').next().unwrap().trim_end_matches('.');
        let mut browser = Self {
            driver,
            url: format!("http://127.0.0.1:{port}/session"),
            downloads: tempfile::tempdir().unwrap(),
        };

        // Chromium's sandbox does not run as root. This process made the folder, so it is its owner.
        let is_root = browser.downloads.path().metadata().unwrap().uid() == 0;
        let flags: Vec<_> = FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let screen = json!({"width": width, "height": 800, "mobile": width == PHONE, "touch": false});
        let options = json!({
            "goog:chromeOptions": {
                "args": flags,
                "mobileEmulation": {"deviceMetrics": screen},
                "prefs": {"download.default_directory": browser.downloads.path(), "intl.accept_languages": "en"},
            },
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"implicit": PATIENCE.as_millis() as u64},
        });
        let session = browser.post("", &json!({"capabilities": {"alwaysMatch": options}}));
        browser.url = format!("{}/{}", browser.url, session["sessionId"].as_str().unwrap());
        browser.post("/url", &json!({"url": url}));
        browser
    }

    pub fn reload(&self) {
        self.post("/refresh", &json!({}));
        self.wait_for_page();
    }

    pub fn back(&self) {
        // The page's own listener was added first, so it has run by the time this one does.
        self.evaluate("new Promise(done => { addEventListener('popstate', () => done()); history.back() })");
    }

    /// The page unpacks its rows after it has loaded.
    fn wait_for_page(&self) {
        self.element("css selector", "#shown:not(:empty)");
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Those of the next frame, since the map is drawn then. Any kind of space is given as a plain one.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = format!(
            "[...document.querySelectorAll('{selector}')].map(node => node.textContent.replace(/\\s/g, ' '))"
        );
        serde_json::from_value(
            self.evaluate(&format!("new Promise(requestAnimationFrame).then(() => {texts})")),
        )
        .unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    pub fn click(&self, selector: &str) {
        self.click_element(&self.element("css selector", selector));
    }

    /// Clicks the element of this `.class` that holds `text`.
    pub fn click_text(&self, class: &str, text: &str) {
        let path = format!("//*[@class='{}'][contains(., '{text}')]", class.trim_start_matches('.'));
        self.click_element(&self.element("xpath", &path));
    }

    /// As a reader would, it first scrolls the element clear of what is fixed to the window.
    fn click_element(&self, id: &str) {
        let script = "arguments[0].scrollIntoView({block: 'center'})";
        self.post("/execute/sync", &json!({"script": script, "args": [{ELEMENT: id}]}));
        self.post(&format!("/element/{id}/click"), &json!({}));
    }

    /// Types wherever the focus is.
    pub fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let actions: Vec<_> = keys.chars().flat_map(stroke).collect();
        self.post("/actions", &json!({"actions": [{"type": "key", "id": "keyboard", "actions": actions}]}));
    }

    pub fn replace_text(&self, selector: &str, text: &str) {
        let id = self.element("css selector", selector);
        self.post(&format!("/element/{id}/value"), &json!({"text": format!("{ERASE_ALL}{text}")}));
    }

    /// Waits for it. The browser gives a download its name once it is whole.
    pub fn take_download(&self, name: &str) -> Vec<u8> {
        let path = self.downloads.path().join(name);
        let start = Instant::now();
        while path.metadata().map_or(true, |file| file.len() == 0) {
            assert!(start.elapsed() < PATIENCE, "{name} was not downloaded");
            std::thread::sleep(Duration::from_millis(20));
        }
        let bytes = std::fs::read(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        bytes
    }

    /// The page has had no error, has loaded nothing, and its security policy has blocked nothing.
    pub fn assert_quiet(&self) {
        assert_eq!(
            self.evaluate("document.images.length + performance.getEntriesByType('resource').length"),
            0
        );
        assert_eq!(self.post("/se/log", &json!({"type": "browser"})), json!([]));
    }

    fn element(&self, strategy: &str, selector: &str) -> String {
        self.post("/element", &json!({"using": strategy, "value": selector}))[ELEMENT]
            .as_str()
            .unwrap()
            .to_owned()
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
