//! Writes the implementation. A struct is treated as an enum of one variant with no tag.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Data, DeriveInput, Error, Fields, Ident, LitStr, Member, Path, Type, ext::IdentExt,
    parse_quote, spanned::Spanned,
};

use crate::options::{Options, Place};

/// A struct, or one variant of an enum.
struct Case<'a> {
    name: String,
    path: TokenStream,
    options: Options,
    fields: &'a Fields,
    field_options: Vec<Options>,
}

/// A field, with the names that patterns bind it to in `self` and in another value.
struct Part<'a> {
    member: Member,
    ty: &'a Type,
    options: &'a Options,
    this: Ident,
    other: Ident,
}

impl<'a> Case<'a> {
    fn new(
        ident: &Ident,
        path: TokenStream,
        options: Options,
        fields: &'a Fields,
    ) -> syn::Result<Self> {
        let field_options = (fields.iter()).map(|field| Options::read(&field.attrs, Place::Field));
        Ok(Self {
            name: ident.unraw().to_string(),
            path,
            options,
            fields,
            field_options: field_options.collect::<syn::Result<_>>()?,
        })
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let fields = self.fields.iter().zip(self.fields.members()).enumerate();
        fields.map(|(index, (field, member))| Part {
            member,
            ty: &field.ty,
            options: &self.field_options[index],
            this: format_ident!("__this{index}"),
            other: format_ident!("__other{index}"),
        })
    }

    /// The case as a pattern or a constructor, with `value` for each field.
    fn with(&self, value: impl Fn(&Part) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let (members, values): (Vec<_>, Vec<_>) = self
            .parts()
            .map(|part| (part.member.clone(), value(&part)))
            .unzip();
        quote!(#path { #(#members: #values),* })
    }

    fn pattern(&self) -> TokenStream {
        self.with(|Part { this, .. }| quote!(#this))
    }

    fn each(&self, code: impl Fn(&Part) -> TokenStream) -> Vec<TokenStream> {
        self.parts().map(|part| code(&part)).collect()
    }
}

struct Item<'a> {
    name: String,
    was: Vec<LitStr>,
    is_enum: bool,
    cases: Vec<Case<'a>>,
    /// The path of the crate, and of its `state` module.
    root: Path,
    state: TokenStream,
}

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let item = Item::read(input)?;
    let (ident, name, state) = (&input.ident, &item.name, &item.state);
    let generics = item.bounded(&input.generics);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let members = [
        item.constants(),
        item.layout(),
        item.copying(),
        item.encode(),
        item.decode(),
        item.inspection(),
    ];
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #state::State for #ident #arguments #bounds {
            const NAME: &'static str = #name;
            #(#members)*
        }
    })
}

/// The crate through which the code reaches `state`, unless the type names one.
fn usual_root() -> Path {
    const OURS: [&str; 5] = ["", "-core", "-fighting", "-netcode", "-replay"];
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    match package.strip_prefix("instep") {
        Some(suffix) if OURS.contains(&suffix) || suffix.starts_with("-physics") => {
            parse_quote!(::instep_core)
        }
        _ => parse_quote!(::instep),
    }
}

impl<'a> Item<'a> {
    fn read(input: &'a DeriveInput) -> syn::Result<Self> {
        let cases = match &input.data {
            Data::Struct(data) => vec![Case::new(
                &input.ident,
                quote!(Self),
                Options::default(),
                &data.fields,
            )?],
            Data::Enum(data) => (data.variants.iter())
                .map(
                    |syn::Variant {
                         ident,
                         fields,
                         attrs,
                         ..
                     }| {
                        Case::new(
                            ident,
                            quote!(Self::#ident),
                            Options::read(attrs, Place::Variant)?,
                            fields,
                        )
                    },
                )
                .collect::<syn::Result<_>>()?,
            Data::Union(_) => {
                return Err(Error::new_spanned(
                    &input.ident,
                    "a union cannot be state; use an enum",
                ));
            }
        };
        (cases.iter().flat_map(|case| case.fields))
            .try_for_each(|field| crate::refuse::check_type(&field.ty, &input.ident))?;
        let options = Options::read(&input.attrs, Place::Type)?;
        let root = options.root.unwrap_or_else(usual_root);
        Ok(Self {
            name: input.ident.unraw().to_string(),
            was: options.was,
            is_enum: matches!(input.data, Data::Enum(_)),
            cases,
            state: quote!(#root::state),
            root,
        })
    }

    /// Bounds the fields and not the parameters, since `Id<G>` is state whatever `G` is.
    fn bounded(&self, generics: &syn::Generics) -> syn::Generics {
        let (mut generics, state) = (generics.clone(), &self.state);
        if generics.type_params().next().is_some() {
            let bounds = &mut generics.make_where_clause().predicates;
            bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
            for Part { ty, .. } in self.cases.iter().flat_map(Case::parts) {
                bounds.push(parse_quote!(#ty: #state::State));
            }
        }
        generics
    }

    /// `<Type as State>`, placed so that an error points at the field.
    fn of(&self, Part { ty, .. }: &Part) -> TokenStream {
        let state = &self.state;
        quote_spanned!(ty.span()=> <#ty as #state::State>)
    }

    fn constants(&self) -> TokenStream {
        let (state, is_struct) = (&self.state, !self.is_enum);
        let parts: Vec<_> = self.cases.iter().flat_map(Case::parts).collect();
        let types: Vec<_> = parts.iter().map(|part| self.of(part)).collect();
        let offsets = parts.iter().map(|Part { member, .. }| match is_struct {
            true => quote!(::core::mem::offset_of!(Self, #member)),
            false => quote!(0),
        });
        let was = &self.was;
        quote! {
            const WAS: #state::FormerNames = &[#(#was),*];
            const DEPTH: u32 = #state::depth_around(&[#(#types::DEPTH),*]);
            const MEMORY: #state::Memory<Self> = {
                let parts = [#(#types::MEMORY.part(#offsets)),*];
                unsafe { #state::Memory::of_parts(&parts, #is_struct) }
            };
        }
    }

    fn layout(&self) -> TokenStream {
        let (name, state) = (&self.name, &self.state);
        let cases = self.cases.iter().map(|case| {
            let fields = case.each(|part| {
                let name = match &part.member {
                    Member::Named(ident) => ident.unraw().to_string(),
                    Member::Unnamed(position) => position.index.to_string(),
                };
                let ty = self.of(part);
                quote!((#name, #ty::layout()))
            });
            let name = &case.name;
            quote!(#name, ::std::vec![#(#fields),*])
        });
        let layout = match self.is_enum {
            true => quote!(of_enum(#name, ::std::vec![#(#state::Variant::new(#cases)),*])),
            false => quote!(of_struct(#(#cases)*)),
        };
        let options = self
            .cases
            .iter()
            .enumerate()
            .map(|(at, case)| self.options(at, case));
        quote! {
            fn layout() -> #state::Layout {
                let _ = <Self as #state::State>::DEPTH;
                #state::Layout::#layout #(#options)*
            }
        }
    }

    /// The calls that add a case's former names and defaults to the layout.
    fn options(&self, at: usize, case: &Case) -> TokenStream {
        let (state, was) = (&self.state, &case.options.was);
        let (some, none) = (
            quote!(::core::option::Option::Some),
            quote!(::core::option::Option::None),
        );
        let own =
            (!was.is_empty()).then(|| quote!(.with_options((#at, #none), &[#(#was),*], #none)));
        let fields = case
            .parts()
            .enumerate()
            .filter_map(|(field, Part { ty, options, .. })| {
                let was = &options.was;
                let default = match &options.default {
                    Some(value) => {
                        quote_spanned!(ty.span()=> #some(|| #state::to_bytes::<#ty>(&(#value))))
                    }
                    None if was.is_empty() => return None,
                    None => none.clone(),
                };
                Some(quote!(.with_options((#at, #some(#field)), &[#(#was),*], #default)))
            });
        quote!(#own #(#fields)*)
    }

    /// A `match` on `self`, with `arm` for each case and its position.
    fn matching(&self, arm: impl Fn(&Case, u32) -> TokenStream) -> TokenStream {
        let patterns = self.cases.iter().map(Case::pattern);
        let arms = self.cases.iter().zip(0..).map(|(case, at)| arm(case, at));
        match self.cases.is_empty() {
            true => quote!(match *self {}),
            false => quote!(match self { #(#patterns => { #arms })* }),
        }
    }

    /// A call of `method` on the field of `self`.
    fn call(&self, part: &Part, method: &str, argument: TokenStream) -> TokenStream {
        let (ty, this, method) = (self.of(part), &part.this, format_ident!("{method}"));
        quote!(#ty::#method(#this, #argument))
    }

    fn copying(&self) -> TokenStream {
        let state = &self.state;
        let duplicate =
            self.matching(|case, _| case.with(|part| self.call(part, "duplicate", quote!())));
        let same_case = self.cases.iter().map(|case| {
            let (this, other) = (
                case.pattern(),
                case.with(|Part { other, .. }| quote!(#other)),
            );
            let copies =
                case.each(|part @ Part { other, .. }| self.call(part, "copy_from", quote!(#other)));
            quote!((#this, #other) => { #(#copies;)* })
        });
        quote! {
            #[inline]
            fn duplicate(&self) -> Self { #duplicate }

            #[inline]
            fn copy_from(&mut self, __other: &Self) {
                #[allow(unreachable_patterns)]
                match (self, __other) {
                    #(#same_case)*
                    (__this, __other) => *__this = #state::State::duplicate(__other),
                }
            }
        }
    }

    fn encode(&self) -> TokenStream {
        let state = &self.state;
        let by_field = self.matching(|case, position| {
            let tag = (self.is_enum).then(|| quote!(#state::put_count(#position, __out);));
            let fields = case.each(|part| self.call(part, "encode", quote!(__out)));
            quote!(#tag #(#fields;)*)
        });
        quote! {
            #[inline]
            fn encode(&self, __out: &mut ::std::vec::Vec<u8>) {
                match <Self as #state::State>::plain_bytes(::core::slice::from_ref(self)) {
                    ::core::option::Option::Some(__bytes) => __out.extend_from_slice(__bytes),
                    ::core::option::Option::None => #by_field,
                }
            }
        }
    }

    fn decode(&self) -> TokenStream {
        let state = &self.state;
        let result = quote!(::core::result::Result);
        let values = self.cases.iter().map(|case| {
            let value = case.with(|part| {
                let ty = self.of(part);
                quote!(#ty::decode(__input)?)
            });
            quote!(#result::Ok(#value))
        });
        let (positions, unknown) = (0_u32.., format!("`{}` has no such variant", self.name));
        let positions = positions.take(self.cases.len());
        let body = match self.is_enum {
            true => quote!(match __input.count()? {
                #(#positions => #values,)*
                _ => #result::Err(#state::DecodeError::invalid(#unknown)),
            }),
            false => quote!(#(#values)*),
        };
        quote! {
            #[inline]
            fn decode(__input: &mut #state::Reader<'_>) -> #result<Self, #state::DecodeError> {
                #body
            }
        }
    }

    fn inspection(&self) -> TokenStream {
        let root = &self.root;
        let variant = self.matching(|_, position| quote!(#position));
        let visit = self.matching(|case, _| {
            let visits = case.each(|part| self.call(part, "visit_ids", quote!(__visit)));
            quote!(#(#visits;)*)
        });
        let position = self.matching(|case, _| {
            let some = quote!(::core::option::Option::Some);
            let tries = case.each(|part @ Part { this, .. }| match part.options.is_position {
                true => quote!(#some(::core::convert::From::from(*#this))),
                false => self.call(part, "body_position", quote!()),
            });
            quote!(#(if let __found @ #some(_) = #tries { return __found; })* ::core::option::Option::None)
        });
        quote! {
            #[inline]
            fn body_position(&self) -> ::core::option::Option<#root::Place> { #position }

            #[inline]
            fn variant(&self) -> u32 { #variant }

            #[inline]
            fn visit_ids(&self, __visit: &mut dyn ::core::ops::FnMut(#root::AnyId)) { #visit }
        }
    }
}
