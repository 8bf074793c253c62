//! On X11, miniquad names a key by its first symbol, and drops one that is not Latin. So this reads the
//! places from the events of miniquad's own connection, as Xlib decodes them.

#![allow(unsafe_code, reason = "calls C libraries")]

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_int, c_ulong, c_void};

use libloading::Library;

const KEY_PRESS: u8 = 2;
const KEY_RELEASE: u8 = 3;
const FOCUS_OUT: u8 = 10;
/// The first key code of each row, its keys, and what those say on a US keyboard.
const ROWS: [(u8, &str, &str); 4] = [
    (
        10,
        "Key1 Key2 Key3 Key4 Key5 Key6 Key7 Key8 Key9 Key0 Minus Equal",
        "1234567890-=",
    ),
    (
        24,
        "Q W E R T Y U I O P LeftBracket RightBracket",
        "qwertyuiop[]",
    ),
    (
        38,
        "A S D F G H J K L Semicolon Apostrophe GraveAccent",
        "asdfghjkl;'`",
    ),
    (
        51,
        "Backslash Z X C V B N M Comma Period Slash",
        "\\zxcvbnm,./",
    ),
];

type Display = *mut c_void;
type Decode = unsafe extern "C" fn(Display, *mut c_void, *const u8) -> c_int;
type SetDecoder = unsafe extern "C" fn(Display, c_int, Decode) -> Option<Decode>;
type Symbol = unsafe extern "C" fn(Display, u8, c_int, c_int) -> c_ulong;

thread_local! {
    static DECODERS: Cell<[Option<Decode>; 11]> = const { Cell::new([None; 11]) };
    /// The codes of the keys that are down, and of those pressed since the last frame.
    static KEYS: RefCell<[Vec<u8>; 2]> = RefCell::default();
}

/// Each key's code, its name, and its symbol on a US keyboard.
fn places() -> impl Iterator<Item = (u8, &'static str, char)> {
    let keys = |(first, names, symbols): (u8, &'static str, &'static str)| {
        (first..).zip(names.split(' ')).zip(symbols.chars())
    };
    ROWS.into_iter()
        .flat_map(keys)
        .map(|((code, name), symbol)| (code, name, symbol))
}

unsafe extern "C" fn overhear(display: Display, event: *mut c_void, wire: *const u8) -> c_int {
    // SAFETY: an event on the wire has 32 bytes, of which the first two are its kind and its key.
    let (kind, code) = unsafe { (*wire & 0x7f, *wire.add(1)) };
    KEYS.with_borrow_mut(|[down, pressed]| match kind {
        KEY_PRESS if down.contains(&code) => {}
        KEY_PRESS => [down, pressed].into_iter().for_each(|it| it.push(code)),
        KEY_RELEASE => down.retain(|it| *it != code),
        _ => down.clear(),
    });
    // SAFETY: this is the function that Xlib would have called.
    DECODERS.get()[usize::from(kind)].map_or(0, |own| unsafe { own(display, event, wire) })
}

pub struct Layout {
    display: Display,
    symbol: Symbol,
    letter: unsafe extern "C" fn(u32) -> u32,
}

impl Layout {
    /// `None` under Wayland.
    pub fn new() -> Option<Self> {
        let open = |name: &str| {
            // SAFETY: miniquad has loaded these already. They are never unloaded.
            unsafe { Library::new(name) }
                .ok()
                .map(|it| &*Box::leak(it.into()))
        };
        let (gl, xlib, xkb) = (
            open("libGL.so.1")?,
            open("libX11.so.6")?,
            open("libxkbcommon.so.0")?,
        );
        // SAFETY: the signatures are those of <GL/glx.h>, <X11/Xlibint.h>, <X11/XKBlib.h> and
        // <xkbcommon/xkbcommon.h>. The display is open for as long as frames run, on this thread alone.
        unsafe {
            let display = gl
                .get::<unsafe extern "C" fn() -> *mut c_char>(c"glXGetCurrentDisplay")
                .ok()?();
            let layout = Self {
                display: Some(display.cast::<c_void>()).filter(|it| !it.is_null())?,
                symbol: *xlib.get(c"XkbKeycodeToKeysym").ok()?,
                letter: *xkb.get(c"xkb_keysym_to_utf32").ok()?,
            };
            let (set, mut decoders) = (
                xlib.get::<SetDecoder>(c"XESetWireToEvent").ok()?,
                DECODERS.get(),
            );
            for kind in [KEY_PRESS, KEY_RELEASE, FOCUS_OUT] {
                let own = &mut decoders[usize::from(kind)];
                *own = own.or_else(|| set(layout.display, kind.into(), overhear));
            }
            DECODERS.set(decoders);
            Some(layout)
        }
    }

    fn letter(&self, code: u8) -> Option<char> {
        // SAFETY: as in `new`; any code may be asked for.
        let letter = unsafe { (self.letter)((self.symbol)(self.display, code, 0, 0) as u32) };
        char::from_u32(letter).filter(|it| !it.is_control())
    }

    /// Puts the places of the keys that a layout can move in the place of miniquad's names for them.
    pub fn correct(&self, keys: &mut [Vec<String>; 2]) {
        KEYS.with_borrow_mut(|codes| {
            for (names, codes) in keys.iter_mut().zip(&*codes) {
                names.retain(|name| places().all(|(_, place, _)| place != name));
                names.extend(
                    places()
                        .filter(|(code, ..)| codes.contains(code))
                        .map(|(_, name, _)| name.to_owned()),
                );
            }
            codes[1].clear();
        });
    }

    pub fn label(&self, name: &str) -> Option<String> {
        let (code, ..) = places().find(|(_, place, _)| *place == name)?;
        self.letter(code).map(String::from)
    }

    pub fn place(&self, name: &str) -> Option<&'static str> {
        let (.., symbol) = places().find(|(_, place, _)| *place == name)?;
        places()
            .find(|(code, ..)| self.letter(*code) == Some(symbol))
            .map(|(_, place, _)| place)
    }
}
