//! Headless Chromium, driven through its DevTools protocol.

use std::{fs, net::TcpStream, process::Command, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{
    PATIENCE, Process, folder,
    network::{is_root, on_machine},
    wait_for,
};

const FLAGS: &str = "--headless --remote-debugging-port=0 --no-first-run --no-proxy-server --mute-audio \
    --disable-background-networking --disable-component-update --disable-sync --disable-extensions \
    --disable-dev-shm-usage --disable-gpu-compositing --window-size=500,400 \
    --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup \
    --use-angle=swiftshader --enable-unsafe-swiftshader";

/// Numbered commands and their answers on a WebSocket, as both Chromium and Firefox take them.
pub struct Remote {
    socket: WebSocket<TcpStream>,
    sent: u64,
}

impl Remote {
    /// Connects from the test's own machine, or from another.
    pub fn connect(url: &str, machine: Option<&str>) -> Self {
        let stream = on_machine(machine, || {
            TcpStream::connect(url.split('/').nth(2).unwrap())
        })
        .unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self {
            socket: tungstenite::client(url, stream).unwrap().0,
            sent: 0,
        }
    }

    fn send(&mut self, method: &str, params: Value) {
        self.sent += 1;
        let command = json!({ "id": self.sent, "method": method, "params": params });
        self.socket
            .send(Message::text(command.to_string()))
            .unwrap();
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(method, params);
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            if message["id"] == self.sent {
                return Some(message["result"].take())
                    .filter(|result| !result.is_null())
                    .ok_or(message.to_string());
            }
            assert_ne!(
                message["method"], "Runtime.exceptionThrown",
                "the page threw: {:#}",
                message["params"]
            );
        }
    }
}

pub struct Chromium {
    remote: Remote,
    address: String,
    machine: Option<&'static str>,
    _process: Process,
    _profile: tempfile::TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        Self::start_with(Command::new("chromium"))
    }

    /// `command` runs Chromium, with any flags or wrapper of the test's own.
    pub fn start_with(command: Command) -> Self {
        Self::launch(None, command)
    }

    /// On a machine that [`add_machine`](super::add_machine) made.
    pub fn start_on(machine: &'static str) -> Self {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", machine, "chromium"]);
        Self::launch(Some(machine), command)
    }

    fn launch(machine: Option<&'static str>, mut command: Command) -> Self {
        let profile = tempfile::tempdir().unwrap();
        command
            .args(FLAGS.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()));
        let process = Process::start(
            command
                .args(is_root().then_some("--no-sandbox"))
                .arg("about:blank"),
        );
        let log = process.says("/devtools/browser/").stderr();
        let url = log
            .split_whitespace()
            .find(|word| word.starts_with("ws://"))
            .unwrap();
        let address = url.split('/').nth(2).unwrap().to_owned();
        Self {
            remote: Remote::connect(url, machine),
            machine,
            address,
            _process: process,
            _profile: profile,
        }
    }

    /// Opens a window. It is small, as drawing in software is most of what a test costs.
    pub fn open(&mut self, url: &str) -> Page {
        let target = self
            .remote
            .call(
                "Target.createTarget",
                json!({ "url": "about:blank", "newWindow": true }),
            )
            .unwrap();
        let id = target["targetId"].as_str().unwrap();
        let mut page = Page {
            remote: Remote::connect(
                &format!("ws://{}/devtools/page/{id}", self.address),
                self.machine,
            ),
        };
        page.call("Runtime.enable", json!({}));
        page.call("Page.enable", json!({}));
        page.inject(include_str!("undrawn.js"));
        page.resize(400, 260, false);
        page.go(url);
        page
    }
}

/// A page. An exception that it does not catch fails the test.
pub struct Page {
    remote: Remote,
}

impl Page {
    /// Sends any DevTools command.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.remote.call(method, params).unwrap()
    }

    pub fn go(&mut self, url: &str) {
        self.leave_by(|page| drop(page.call("Page.navigate", json!({ "url": url }))));
    }

    pub fn reload(&mut self) {
        self.leave_by(|page| drop(page.call("Page.reload", json!({}))));
    }

    /// Sends `Page.close` or `Page.crash`, and waits until the page is gone.
    pub fn end_by(mut self, method: &str) {
        self.call("Inspector.enable", json!({}));
        self.remote.send(method, json!({}));
        while let Ok(message) = self.remote.socket.read()
            && !message.to_string().contains("Inspector.")
        {}
    }

    /// Waits until the document that `action` leads to has loaded.
    pub fn leave_by(&mut self, action: impl FnOnce(&mut Self)) {
        self.eval("window.isOld = true");
        action(self);
        self.wait_until("!window.isOld && document.readyState === 'complete'");
    }

    pub fn resize(&mut self, width: u32, height: u32, is_phone: bool) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.call(
            "Emulation.setTouchEmulationEnabled",
            json!({ "enabled": is_phone }),
        );
    }

    fn try_eval(&mut self, script: &str) -> Result<Value, String> {
        let params = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.remote.call("Runtime.evaluate", params)?;
        match answer.get("exceptionDetails") {
            Some(exception) => Err(exception.to_string()),
            None => Ok(answer["result"]["value"].take()),
        }
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        self.try_eval(script).unwrap()
    }

    /// Waits for a JavaScript condition.
    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        wait_for(condition, || {
            match self.try_eval(&format!("!!({condition})"))? {
                Value::Bool(true) => Ok(()),
                _ => Err(self
                    .try_eval("[window.instep?.status(), document.body.innerText]")?
                    .to_string()),
            }
        });
    }

    /// The peer report.
    pub fn status(&mut self) -> Value {
        self.eval("instep.status()")
    }

    #[track_caller]
    pub fn wait_to_play_with(&mut self, players: u32) {
        self.wait_until(&format!(
            "instep.status().state === 'playing' && instep.status().players === {players}"
        ));
    }

    /// Waits until so many more ticks are confirmed.
    #[track_caller]
    pub fn play_ticks(&mut self, ticks: u64) {
        self.wait_until("instep.status().confirmed >= 0");
        let goal = self.status()["confirmed"].as_u64().unwrap() + ticks;
        self.wait_until(&format!("instep.status().confirmed >= {goal}"));
    }

    /// Presses or releases a key, named by its DOM code: `KeyJ`, `ArrowLeft`, `Space`.
    pub fn key(&mut self, code: &str, down: bool) {
        self.call(
            "Input.dispatchKeyEvent",
            json!({
                "type": if down { "keyDown" } else { "keyUp" },
                "code": code,
                "key": code,
                // The browser acts on these itself.
                "windowsVirtualKeyCode": match code { "Tab" => 9, "Enter" => 13, "Escape" => 27, _ => 0 },
                "text": if code == "Enter" && down { "\r" } else { "" },
            }),
        );
    }

    pub fn tap(&mut self, code: &str) {
        self.key(code, true);
        std::thread::sleep(Duration::from_millis(80));
        self.key(code, false);
    }

    /// Lets a few frames pass.
    pub fn frames(&mut self) {
        self.eval(
            "(async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) })()",
        );
    }

    /// Taps keys, each in frames of its own.
    pub fn press(&mut self, codes: &str) {
        for (code, is_down) in codes
            .split(' ')
            .flat_map(|code| [(code, true), (code, false)])
        {
            self.key(code, is_down);
            self.frames();
        }
    }

    /// Runs a script in every document from now on, before its own.
    pub fn inject(&mut self, script: &str) {
        self.call(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": script }),
        );
    }

    /// Drops files on the page, each with its name.
    pub fn drop_files(&mut self, files: &[(&str, &[u8])]) {
        let files = Vec::from_iter(
            files
                .iter()
                .map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes))),
        );
        self.eval(&format!(
            "{{ const dataTransfer = new DataTransfer();
            for (const [name, bytes] of {}) dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (it) => it.charCodeAt(0))], name));
            dispatchEvent(new DragEvent('drop', {{ dataTransfer }})) }}",
            json!(files)
        ));
    }

    /// Opens files of the test's folder in the viewer, and gives what that says of itself.
    pub fn view(&mut self, names: &[&str]) -> Value {
        let files = Vec::from_iter(
            names
                .iter()
                .map(|name| fs::read(folder().join(name)).unwrap()),
        );
        self.wait_until("window.instep || window.games?.children.length");
        self.leave_by(|page| {
            page.drop_files(&Vec::from_iter(
                names.iter().copied().zip(files.iter().map(|it| &it[..])),
            ))
        });
        self.wait_until("window.instep?.viewer()");
        self.eval("instep.viewer()")
    }

    /// Has downloads go to a new folder in the test's, runs `action`, and gives the path of the file that comes.
    pub fn download(&mut self, into: &str, action: impl FnOnce(&mut Self)) -> String {
        let path = folder().join(into);
        fs::create_dir(&path).unwrap();
        self.call(
            "Page.setDownloadBehavior",
            json!({ "behavior": "allow", "downloadPath": path }),
        );
        action(self);
        wait_for("a download", || {
            let mut names = path
                .read_dir()
                .unwrap()
                .map(|it| it.unwrap().file_name().into_string().unwrap());
            (names
                .find(|name| name.ends_with(".replay"))
                .map(|name| format!("{into}/{name}")))
            .ok_or("none")
        })
    }

    /// Walks right and presses buttons, as one who does not know the game would.
    pub fn mash(&mut self) {
        self.key("ArrowRight", true);
        ["KeyJ", "KeyK", "Space"]
            .into_iter()
            .for_each(|code| self.tap(code));
        self.key("ArrowRight", false);
    }

    /// The middle of the first element that a CSS selector finds, scrolled into view.
    pub fn middle_of(&mut self, selector: &str) -> (f64, f64) {
        let element = format!("document.querySelector({})", json!(selector));
        self.wait_until(&format!("{element}.checkVisibility()"));
        let rectangle = self.eval(&format!(
            "{element}.scrollIntoViewIfNeeded(), {element}.getBoundingClientRect().toJSON()"
        ));
        let middle = |start: &str, size: &str| {
            rectangle[start].as_f64().unwrap() + rectangle[size].as_f64().unwrap() / 2.0
        };
        (middle("x", "width"), middle("y", "height"))
    }

    pub fn click(&mut self, selector: &str) {
        let at = self.middle_of(selector);
        self.mouse("mousePressed", "left", at);
        self.mouse("mouseReleased", "left", at);
    }

    /// Lets a frame pass between steps, so that the game sees each.
    pub fn drag(&mut self, button: &str, from: (f64, f64), to: (f64, f64)) {
        for (kind, at) in [
            ("mouseMoved", from),
            ("mousePressed", from),
            ("mouseMoved", to),
            ("mouseReleased", to),
        ] {
            self.mouse(kind, button, at);
            self.eval("new Promise(requestAnimationFrame)");
        }
    }

    fn mouse(&mut self, kind: &str, button: &str, (x, y): (f64, f64)) {
        self.call(
            "Input.dispatchMouseEvent",
            json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 }),
        );
    }

    /// Writes the recording so far into the test's folder.
    pub fn save_replay(&mut self, name: &str) {
        let bytes: Vec<u8> =
            serde_json::from_value(self.eval("Array.from(instep.replay())")).unwrap();
        fs::write(folder().join(name), bytes).unwrap();
    }

    /// Writes `NAME.png` into the test's folder, and returns its size in bytes.
    pub fn screenshot(&mut self, name: &str) -> usize {
        self.eval("isDrawn = true, new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))");
        let png = BASE64_STANDARD
            .decode(
                self.call("Page.captureScreenshot", json!({}))["data"]
                    .as_str()
                    .unwrap(),
            )
            .unwrap();
        fs::write(folder().join(format!("{name}.png")), &png).unwrap();
        self.eval("isDrawn = false");
        png.len()
    }
}
