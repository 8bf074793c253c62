//! What the view draws of a model.

use gltf::json::material::AlphaMode;
use gltf::json::mesh::Semantic;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Index};
use instep_core::{AssetError, Files};

use super::file::File;
use super::scene::{Piece, Scene, Transform, cross, dot, our_axes};
use crate::Pixels;

const MOST_MEGAPIXELS: usize = 128;

/// A model's surfaces, in the axes of [`Model`](super::Model). Colours are sRGB.
pub struct ModelArt {
    /// Parents first.
    pub nodes: Vec<NodeArt>,
    /// In the order of their nodes.
    pub parts: Vec<PartArt>,
    /// Those that a material shows.
    pub textures: Vec<TextureArt>,
}

/// A node that can be posed.
pub struct NodeArt {
    /// Its name.
    pub name: String,
    /// Its parent's position among the nodes.
    pub parent: Option<usize>,
    /// What it turns about.
    pub origin: [f32; 3],
}

/// The triangles of one node that have one material.
pub struct PartArt {
    /// Its node's position among the nodes.
    pub node: usize,
    /// How it looks.
    pub material: MaterialArt,
    /// With every transform worked in.
    pub vertices: Vec<VertexArt>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct VertexArt {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub color: [u8; 4],
}

/// How a surface looks.
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialArt {
    /// Its name.
    pub name: String,
    /// What its texture and its vertices' colours are multiplied by.
    pub color: [f32; 4],
    /// The light that it gives off.
    pub glow: [f32; 3],
    /// From 0 for chalk to 1 for a mirror.
    pub gloss: f32,
    /// Its position among the textures.
    pub texture: Option<usize>,
    /// Where alpha is lower, there is a hole.
    pub cutoff: f32,
    /// Whether what is behind it shows through.
    pub is_blended: bool,
    /// Whether it shows from behind too.
    pub is_double_sided: bool,
    /// Whether light and shadow change it.
    pub is_lit: bool,
}

impl Default for MaterialArt {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [1.0; 4],
            glow: [0.0; 3],
            gloss: 0.0,
            texture: None,
            cutoff: 0.0,
            is_blended: false,
            is_double_sided: false,
            is_lit: true,
        }
    }
}

/// An image, and how it is sampled.
pub struct TextureArt {
    /// The image.
    pub pixels: Pixels,
    /// Whether its pixels blend when it is enlarged.
    pub is_smooth: bool,
    /// What lies beyond its sides, and beyond its top and bottom.
    pub wrap: [Wrap; 2],
}

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl ModelArt {
    /// Reads a model's scene, with its images.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let failed = |cause: String| AssetError::of_file(path, cause);
        let file = File::open(files, path)?;
        let scene = Scene::of(&file).map_err(failed)?;
        let mut used = Vec::new();
        let part =
            |piece: &Piece<'_>| part(&file, piece, scene.nodes[piece.node].transform, &mut used);
        let parts = scene
            .pieces
            .iter()
            .map(part)
            .collect::<Result<_, _>>()
            .map_err(failed)?;
        let (mut textures, mut pixels) = (Vec::new(), 0);
        for index in used {
            let texture = texture(&file, index)?;
            pixels += texture.pixels.rgba.len() / 4;
            if pixels > MOST_MEGAPIXELS << 20 {
                return Err(failed(format!(
                    "a model's textures have at most {MOST_MEGAPIXELS} million pixels"
                )));
            }
            textures.push(texture);
        }
        let nodes = scene.nodes.iter().map(|node| NodeArt {
            name: node.name.to_owned(),
            parent: node.parent,
            origin: node.transform.0[3].map(|it| it as f32),
        });
        Ok(Self {
            nodes: nodes.collect(),
            parts,
            textures,
        })
    }
}

/// `used` lists the textures of all parts so far.
fn part(
    file: &File<'_>,
    piece: &Piece<'_>,
    transform: Transform,
    used: &mut Vec<Index<json::Texture>>,
) -> Result<PartArt, String> {
    let plain = json::Material::default();
    let source = piece
        .primitive
        .material
        .map_or(Ok(&plain), |it| file.get(it))?;
    let info = source.pbr_metallic_roughness.base_color_texture.as_ref();
    let texture = info.map(|info| {
        used.iter()
            .position(|it| *it == info.index)
            .unwrap_or_else(|| {
                used.push(info.index);
                used.len() - 1
            })
    });
    let normals = attribute(file, piece, Semantic::Normals)?;
    let colors = attribute(file, piece, Semantic::Colors(0))?;
    let uvs = info.map_or(Ok(Vec::new()), |info| uvs(file, piece, info))?;
    let vertex = |index: usize, normal: [f64; 3]| VertexArt {
        position: piece.positions[index].map(|it| it as f32),
        normal: normal.map(|it| (it / dot(normal, normal).sqrt().max(f64::MIN_POSITIVE)) as f32),
        uv: uvs.get(index).copied().unwrap_or_default(),
        color: (colors.get(index)).map_or([u8::MAX; 4], |color| {
            srgba(color.map(|it| it as f32)).map(|it| (it * 255.0).round() as u8)
        }),
    };
    let (vertices, triangles) = if normals.is_empty() {
        // With no normals a model is faceted, so each triangle needs corners of its own.
        let facet = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| piece.positions[index as usize]);
            let [first, second] = [b, c].map(|to| [0, 1, 2].map(|axis| to[axis] - a[axis]));
            corners.map(|index| vertex(index as usize, cross(first, second)))
        };
        let firsts = (0..piece.triangles.len() as u32).map(|it| it * 3);
        (
            piece.triangles.iter().flat_map(facet).collect(),
            firsts.map(|it| [it, it + 1, it + 2]).collect(),
        )
    } else {
        let smooth = |(index, normal)| vertex(index, transform.normal(our_axes(normal)));
        (
            normals.into_iter().enumerate().map(smooth).collect(),
            piece.triangles.clone(),
        )
    };
    let material = MaterialArt {
        texture,
        ..material(source)
    };
    Ok(PartArt {
        node: piece.node,
        material,
        vertices,
        triangles,
    })
}

/// A value for each vertex, or none at all.
fn attribute<const N: usize>(
    file: &File<'_>,
    piece: &Piece<'_>,
    name: Semantic,
) -> Result<Vec<[f64; N]>, String> {
    let Some(&accessor) = piece.primitive.attributes.get(&Valid(name)) else {
        return Ok(Vec::new());
    };
    let (values, vertices) = (file.numbers(accessor)?, piece.positions.len());
    match values.len() == vertices {
        true => Ok(values),
        false => Err(format!(
            "accessor {accessor} has {} elements for {vertices} vertices",
            values.len()
        )),
    }
}

fn uvs(file: &File<'_>, piece: &Piece<'_>, info: &Info) -> Result<Vec<[f32; 2]>, String> {
    let transform = info
        .extensions
        .as_ref()
        .and_then(|it| it.texture_transform.clone())
        .unwrap_or_default();
    let set = Semantic::TexCoords(transform.tex_coord.unwrap_or(info.tex_coord));
    let (offset, scale, (sin, cos)) = (
        transform.offset.0,
        transform.scale.0,
        transform.rotation.0.sin_cos(),
    );
    let place = |[u, v]: [f64; 2]| {
        let (u, v) = (u as f32 * scale[0], v as f32 * scale[1]);
        [offset[0] + cos * u + sin * v, offset[1] - sin * u + cos * v]
    };
    Ok(attribute(file, piece, set)?
        .into_iter()
        .map(place)
        .collect())
}

fn material(source: &json::Material) -> MaterialArt {
    let surface = &source.pbr_metallic_roughness;
    MaterialArt {
        name: source.name.clone().unwrap_or_default(),
        color: srgba(surface.base_color_factor.0),
        // Beside a texture, the factor alone would light all of the surface.
        glow: match source.emissive_texture {
            None => source.emissive_factor.0.map(srgb),
            Some(_) => [0.0; 3],
        },
        gloss: 1.0 - surface.roughness_factor.0.clamp(0.0, 1.0),
        texture: None,
        cutoff: match source.alpha_mode {
            Valid(AlphaMode::Mask) => source.alpha_cutoff.unwrap_or_default().0,
            _ => 0.0,
        },
        is_blended: source.alpha_mode == Valid(AlphaMode::Blend),
        is_double_sided: source.double_sided,
        is_lit: source
            .extensions
            .as_ref()
            .is_none_or(|it| it.unlit.is_none()),
    }
}

fn srgb(linear: f32) -> f32 {
    match linear.clamp(0.0, 1.0) {
        dark @ ..0.003_130_8 => dark * 12.92,
        light => 1.055 * light.powf(1.0 / 2.4) - 0.055,
    }
}

fn srgba([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    [srgb(red), srgb(green), srgb(blue), alpha]
}

fn texture(file: &File<'_>, index: Index<json::Texture>) -> Result<TextureArt, AssetError> {
    let failed = |cause: String| AssetError::of_file(file.path, cause);
    let texture = file.get(index).map_err(failed)?;
    let image = file.get(texture.source).map_err(failed)?;
    let bytes = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => file.fetch(uri)?,
        (None, view) => view
            .map_or(Ok(&[][..]), |it| file.view(it))
            .map_err(failed)?
            .into(),
    };
    let name = match image.uri.as_ref().filter(|uri| !uri.starts_with("data:")) {
        Some(uri) => uri.clone(),
        None => texture.source.to_string(),
    };
    let pixels =
        Pixels::decode(&bytes).map_err(|cause| failed(format!("image {name}: {cause}")))?;
    let plain = json::texture::Sampler::default();
    let sampler = texture
        .sampler
        .map_or(Ok(&plain), |it| file.get(it))
        .map_err(failed)?;
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Ok(TextureArt {
        pixels,
        is_smooth: sampler.mag_filter != Some(Valid(MagFilter::Nearest)),
        wrap: [sampler.wrap_s, sampler.wrap_t].map(wrap),
    })
}
