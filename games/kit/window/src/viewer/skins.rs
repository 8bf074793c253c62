//! The viewer's colours, as skins of macroquad's widgets.

use instep_view::Color;
use macroquad::math::RectOffset;
use macroquad::ui::{Skin, root_ui};

pub const PANEL: Color = Color::from_hex(0x171a23);
pub const RAISED: Color = Color::from_hex(0x2c3245);
pub const INK: Color = Color::from_hex(0xe6e9f2);
pub const FAINT: Color = Color::from_hex(0x8f98b3);
pub const CHOSEN: Color = Color::from_hex(0xffd45e);
pub const WRONG: Color = Color::from_hex(0xff6b6b);

pub struct Skins {
    pub plain: Skin,
    pub faint: Skin,
    pub wrong: Skin,
}

impl Skins {
    pub fn new(font: &[u8]) -> Self {
        let font = macroquad::text::load_ttf_font_from_bytes(font);
        let font = font.expect("the bundled font is valid");
        let skin = |ink: Color| {
            let ui = root_ui();
            let style = |ground: Color, lit: Color| {
                let style = ui
                    .style_builder()
                    .with_font(&font)
                    .expect("the font is loaded");
                (style
                    .font_size(14)
                    .text_color(ink)
                    .text_color_hovered(ink)
                    .text_color_clicked(ink))
                .color(ground)
                .color_inactive(ground)
                .color_hovered(lit)
                .color_clicked(lit)
            };
            let lit = Color::from_hex(0x46507a);
            Skin {
                label_style: style(PANEL, PANEL)
                    .margin(RectOffset::new(6.0, 2.0, 2.0, 2.0))
                    .build(),
                button_style: style(RAISED, lit)
                    .margin(RectOffset::new(8.0, 8.0, 4.0, 4.0))
                    .build(),
                window_style: style(PANEL, PANEL).build(),
                scrollbar_style: style(PANEL, PANEL).build(),
                scrollbar_handle_style: style(RAISED, lit).build(),
                scroll_multiplier: 30.0,
                ..ui.default_skin()
            }
        };
        Self {
            plain: skin(INK),
            faint: skin(FAINT),
            wrong: skin(WRONG),
        }
    }
}
