//! Two machines and a server, on a network that delays and drops real packets below WebRTC.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use tun_rs::{DeviceBuilder, Layer, SyncDevice};

use super::{Chromium, Page, Process, Server, add_machine, instep_on, sh, wait_for_ticks};

const MACHINES: [&str; 2] = ["ann", "bob"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    Native,
    Chromium,
}

/// What nftables drops.
#[derive(Clone, Copy)]
pub enum Fault {
    None,
    /// This many in a hundred of the packets that reach a machine, TCP too.
    Loss(u32),
    BlockedUdp,
    /// Every packet from or to the second machine, TCP too.
    Blackout,
}

pub struct Bed {
    pub server: Server,
}

impl Bed {
    /// The machines are `one_way` from each other, and half that from the server.
    pub fn new(one_way: Duration, serve: fn(&str) -> Server) -> Self {
        for (name, number) in MACHINES.into_iter().zip(2..) {
            add_machine(name, number);
            if !one_way.is_zero() {
                lengthen_cable(name, one_way / 2);
            }
        }
        let flags = env::var("BED_SERVE").unwrap_or_default();
        let server = serve(format!("--bind 10.77.0.1 --port 8080 {flags}").trim_end());
        Self { server }
    }

    pub fn suffer(&self, fault: Fault) {
        let rule = match fault {
            Fault::None => String::new(),
            Fault::Loss(percent) => {
                format!("numgen random mod 100 < {percent} drop")
            }
            Fault::BlockedUdp => "meta l4proto udp drop".to_owned(),
            Fault::Blackout => {
                "ip saddr 10.77.0.3 drop; ip daddr 10.77.0.3 drop; meta nfproto ipv6 drop"
                    .to_owned()
            }
        };
        let hook = "type filter hook input priority 0";
        let rules = format!(
            "flush ruleset; table inet bed {{ chain in {{ {hook}; iif lo accept; {rule}; }}; }}"
        );
        let everywhere = ["", "ip netns exec ann", "ip netns exec bob"];
        sh(&(everywhere
            .map(|there| format!("{there} nft '{rules}' &\n"))
            .concat()
            + "wait"));
    }

    /// Opens `path` on a machine. It plays that machine's file of `BED_INPUTS`, or else as the game's bot.
    pub fn enter(&self, machine: usize, client: Client, path: &str) -> Player {
        let (name, link) = (MACHINES[machine], self.server.link(path));
        let inputs = env::var("BED_INPUTS").ok();
        let inputs = inputs
            .as_deref()
            .and_then(|list| list.split(',').nth(machine));
        if client == Client::Native {
            let replay = format!("{name}-{}.replay", self.server.metric("entered_total"));
            let inputs = inputs
                .map(|file| format!(" --inputs {file}"))
                .unwrap_or_default();
            let call = format!("bot {link} --json --seconds 3600 --record {replay}{inputs}");
            let opened = Instant::now();
            return Player::Native(self.server.enter(|| instep_on(name, &call)), replay, opened);
        }
        let mut browser = Chromium::start_on(name);
        let mut page = browser.open("about:blank");
        let link = match inputs.map(|file| fs::read_to_string(file).unwrap()) {
            None => link + "&local=0&bots=1",
            Some(rows) => {
                let source = format!(
                    "const rows = {};{}",
                    json!(rows),
                    include_str!("recorded.js")
                );
                page.call(
                    "Page.addScriptToEvaluateOnNewDocument",
                    json!({ "source": source }),
                );
                link
            }
        };
        self.server.enter(|| page.go(&link));
        Player::Page(page, Box::new(browser))
    }

    /// Two players at play in a room of their own.
    pub fn duel(&self, clients: [Client; 2], options: &str) -> [Player; 2] {
        let room = self.server.metric("entered_total");
        let path = format!("fighter/bed-{room}?players=2{options}");
        let mut players = [0, 1].map(|machine| self.enter(machine, clients[machine], &path));
        players.iter_mut().for_each(|it| it.wait_for_tick(1));
        players
    }
}

pub enum Player {
    Native(Process, String, Instant),
    Page(
        Page,
        #[expect(dead_code, reason = "it ends with its page")] Box<Chromium>,
    ),
}

impl Player {
    #[track_caller]
    pub fn wait_for_tick(&mut self, tick: u32) {
        match self {
            Self::Native(_, replay, _) => wait_for_ticks(replay, tick),
            Self::Page(page, _) => page.wait_until(&format!("instep.status().confirmed >= {tick}")),
        }
    }

    /// From opening the link until this call finds a tick confirmed.
    pub fn time_to_play(&mut self) -> Duration {
        self.wait_for_tick(0);
        match self {
            Self::Native(.., opened) => opened.elapsed(),
            Self::Page(page, _) => {
                page.wait_to_play_with(2);
                Duration::from_secs_f64(page.eval("performance.now()").as_f64().unwrap() / 1000.0)
            }
        }
    }

    pub fn wait_to_catch_up(&mut self) {
        match self {
            // A recording begins with the whole world, which then has to catch up.
            Self::Native(..) => {
                self.wait_for_tick(0);
                thread::sleep(Duration::from_secs(10));
            }
            Self::Page(page, _) => page.wait_until("instep.status().caught_up_after_ms"),
        }
    }

    /// Ends both, and returns their reports from before either saw the other go.
    pub fn reports(mut players: [Self; 2]) -> [Value; 2] {
        let shown = players.each_mut().map(|player| match player {
            Self::Native(bot, ..) => {
                bot.interrupt();
                Value::Null
            }
            Self::Page(page, _) => page.status(),
        });
        let mut shown = shown.into_iter();
        players.map(|player| match (player, shown.next()) {
            (Self::Native(bot, ..), _) => bot.report(),
            (_, report) => report.unwrap(),
        })
    }
}

/// Leads a machine's packets through this process, which holds each for `delay`. Not every kernel has netem.
fn lengthen_cable(machine: &str, delay: Duration) {
    let tap = |end| {
        let builder = DeviceBuilder::new().name(format!("{machine}-{end}"));
        Arc::new(builder.layer(Layer::L2).build_sync().unwrap())
    };
    let (near, far) = (tap("near"), tap("far"));
    sh(&format!(
        "ip link add name {machine}-hub type bridge
        ip link set {machine}-hub up
        ip link set {machine} master {machine}-hub
        ip link set {machine}-far master {machine}-hub up
        ip link set {machine}-near master lan up"
    ));
    carry(near.clone(), far.clone(), delay);
    carry(far, near, delay);
}

fn carry(from: Arc<SyncDevice>, to: Arc<SyncDevice>, delay: Duration) {
    let (cable, frames) = mpsc::channel();
    thread::spawn(move || {
        let mut frame = [0; 2048];
        while let Ok(length) = from.recv(&mut frame) {
            cable
                .send((Instant::now() + delay, frame[..length].to_vec()))
                .unwrap();
        }
    });
    thread::spawn(move || {
        for (due, frame) in frames {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.send(&frame).ok();
        }
    });
}
