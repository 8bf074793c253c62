//! What `#[state(…)]` can say of a type, a variant or a field.

use syn::{Attribute, Expr, LitStr, Path, Token, parse_quote};

/// What the attributes stand on.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    Field,
}

#[derive(Default)]
pub struct Options {
    /// The crate through which the code reaches `state`.
    pub root: Option<Path>,
    pub was: Vec<LitStr>,
    pub default: Option<Expr>,
    /// Whether it is the position of a physics body.
    pub is_position: bool,
}

impl Options {
    pub fn read(attrs: &[Attribute], place: Place) -> syn::Result<Self> {
        let mut options = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("state")) {
            attr.parse_nested_meta(|meta| {
                let name = meta.path.get_ident().map(ToString::to_string);
                match (name.as_deref().unwrap_or_default(), place) {
                    ("was", _) => options.was.push(meta.value()?.parse()?),
                    ("crate", Place::Type) => options.root = Some(meta.value()?.parse()?),
                    ("position", Place::Field) => options.is_position = true,
                    ("default", Place::Field) if meta.input.peek(Token![=]) => {
                        options.default = Some(meta.value()?.parse()?);
                    }
                    ("default", Place::Field) => {
                        options.default = Some(parse_quote!(::core::default::Default::default()));
                    }
                    _ => return Err(meta.error(place.help())),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

impl Place {
    fn help(self) -> &'static str {
        match self {
            Self::Type => "a type's options are `was = \"OldName\"` and `crate = PATH`",
            Self::Variant => "a variant's only option is `was = \"OldName\"`",
            Self::Field => {
                "a field's options are `default`, `default = VALUE` and `was = \"old_name\"`: \
                 every field is state. Keep what is only drawn in the view"
            }
        }
    }
}
