//! The flags that several commands share.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use instep_core::Rules;
use instep_peer::Options;

/// Each one's name, what its value is called if it takes one, and its help.
#[rustfmt::skip]
const OPTIONS: [[&str; 3]; 20] = [
    ["netcode", "room|ggrs", "How inputs are exchanged: players come and go, or a duel fixed at the start [default: room]"],
    ["players", "N", "Start the match only once this many players are there; with no link, bots make up the number"],
    ["watch", "", "Watch, and take no seat until the player asks for one"],
    ["ask", "", "Where others have come first, watch and show ping, jitter and lag until the player accepts"],
    ["listed", "", "Show the room in the server's lobby, if this peer is the first there"],
    ["relay", "", "Send everything through the server, and show no other peer this one's address"],
    ["arrivals", "", "Record when each input arrived, so that the viewer can show what this peer really saw"],
    ["host-key", "KEY", "Let in only hosts with this key, if this peer is the first there; for a host, the key that it shows"],
    ["name", "TEXT", "The player's name, in the queue and in a game that has names"],
    ["local", "N", "How many play at this screen [default: 1]"],
    ["bots", "N", "How many computer players this peer brings"],
    ["training", "", "Practise with pause, single step, saved states and a dummy"],
    ["title", "", "Begin at the title screen, in a game that has one"],
    ["set", "KEY=VALUE", "A setting of the game, such as snowballs=10000; repeatable"],
    ["seed", "K", "The seed of the match, if this peer starts it [default: random]"],
    ["lag", "TICKS", "Local lag, in ticks, or `auto`"],
    ["interest", "RADIUS", "Predict only what is within this radius, or `off`"],
    ["delay", "MS", "Add this much delay each way, to feel a bad link"],
    ["jitter", "MS", "Vary the added delay by this much"],
    ["loss", "PCT", "Lose this share of packets each way"],
];

/// The [`Options`] that were given as flags, by name. They are no derive of clap's, which a page
/// would then have to compile.
pub struct OptionFlags(pub Vec<(&'static str, String)>);

impl Args for OptionFlags {
    fn augment_args(command: Command) -> Command {
        let flags = OPTIONS.map(|[name, value_name, help]| {
            let check = move |value: &str| {
                Options::default()
                    .set(name, value)
                    .map(|()| value.to_owned())
            };
            let flag = Arg::new(name).long(name).help(help).value_parser(check);
            match (name, value_name) {
                (_, "") => flag
                    .action(ArgAction::Set)
                    .num_args(0)
                    .default_missing_value("true"),
                ("set", _) => flag.value_name(value_name).action(ArgAction::Append),
                ("host-key", _) => flag
                    .value_name(value_name)
                    .env("INSTEP_HOST_KEY")
                    .hide_env_values(true),
                _ => flag.value_name(value_name),
            }
        });
        (command.next_help_heading("Options that a link takes too, as in ?players=2&lag=3"))
            .args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = OPTIONS.into_iter().flat_map(|[name, ..]| {
            let values = matches.get_many::<String>(name).unwrap_or_default();
            values.map(move |value| (name, value.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The `--set` option, for a command that takes no link.
#[derive(Args)]
pub struct SetArgs {
    /// A setting of the game, such as snowballs=10000; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SetArgs {
    pub fn settings(&self, rules: &Rules) -> anyhow::Result<Vec<u8>> {
        instep_peer::settings(rules, &self.set)
    }
}

#[test]
fn every_flag_is_an_option_of_a_link() {
    for [name, value_name, _] in OPTIONS {
        let option = match (name, value_name) {
            (_, "") => name.to_owned(),
            ("netcode", _) => "netcode=ggrs".to_owned(),
            _ => format!("{name}=3"),
        };
        let link = format!("http://localhost/maze/a?{option}").parse().unwrap();
        let matches = OptionFlags::augment_args(Command::new("a"))
            .get_matches_from(["a", &format!("--{option}")]);
        let flags = OptionFlags::from_arg_matches(&matches).unwrap().0;
        assert_eq!(
            flags.len(),
            1,
            "one that is not given would overrule the link"
        );
        let from_flag = Options::new(None, &flags).unwrap();
        assert_eq!(from_flag, Options::new(Some(&link), &[]).unwrap());
        assert_ne!(from_flag, Options::default(), "{name}");
    }
}
