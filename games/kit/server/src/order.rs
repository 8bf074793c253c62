//! Puts a page's functions in the order of their names.
//!
//! The copies of a generic function then lie within gzip's reach of each other, which `bind`'s order by size prevents.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload,
};

/// The same module with its functions sorted, and without their names. It imports `imported` functions.
pub fn by_name(wasm: &[u8], imported: u32) -> Result<Vec<u8>> {
    let (mut names, mut count) = (HashMap::new(), 0);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::FunctionSection(section) => count = section.count(),
            Payload::CustomSection(section) => {
                let KnownCustom::Name(parts) = section.as_known() else {
                    continue;
                };
                for part in parts {
                    if let Name::Function(map) = part? {
                        names.extend(map.into_iter().flatten().map(|it| (it.index, it.name)));
                    }
                }
            }
            _ => {}
        }
    }
    let mut old = Vec::from_iter(imported..imported + count);
    old.sort_by_key(|index| names.get(index));
    let mut order = Order {
        new: old.iter().copied().zip(imported..).collect(),
        places: old.iter().map(|it| (it - imported) as usize).collect(),
    };
    let mut module = Module::new();
    order.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Order {
    /// The new index of each function that is not imported.
    new: HashMap<u32, u32>,
    /// Where each function was in its section, in the new order.
    places: Vec<usize>,
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new.get(&old).copied().unwrap_or(old))
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &place in &self.places {
            functions.function(types[place]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        (self.places.clone().into_iter())
            .try_for_each(|place| self.parse_function_body(code, bodies[place].clone()))
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: CustomSectionReader<'_>,
    ) -> Result<(), Error> {
        Ok(())
    }
}
