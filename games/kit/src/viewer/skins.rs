//! The viewer's colours, as skins of macroquad's widgets.

use macroquad::math::RectOffset;
use macroquad::ui::{Skin, root_ui};

use crate::view::Color;

pub(super) const PANEL: Color = Color::from_hex(0x171a23);
pub(super) const RAISED: Color = Color::from_hex(0x2c3245);
pub(super) const INK: Color = Color::from_hex(0xe6e9f2);
pub(super) const FAINT: Color = Color::from_hex(0x8f98b3);
pub(super) const CHOSEN: Color = Color::from_hex(0xffd45e);
pub(super) const WRONG: Color = Color::from_hex(0xff6b6b);

pub(super) struct Skins {
    pub plain: Skin,
    pub faint: Skin,
    pub wrong: Skin,
}

impl Skins {
    pub fn new() -> Self {
        let font = macroquad::text::load_ttf_font_from_bytes(ttf_noto_sans::BOLD);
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
