//! The graphics card, through miniquad. macroquad would copy every vertex to it on every frame.

use std::cell::RefCell;

use instep_import::{TextureArt, VertexArt, Wrap};
use macroquad::math::{Mat4, Vec3, Vec4};
use macroquad::miniquad::*;
use macroquad::window::{InternalGlContext, get_internal_gl};

use super::mesh::Chunk;
use super::model::PlacedPart;

pub const SHADOW_PIXELS: u32 = 2048;

thread_local! {
    static KEPT: RefCell<Option<Kept>> = const { RefCell::new(None) };
    /// Freed by the next scene, as a model may be dropped after the window has closed.
    static DROPPED: RefCell<Vec<Dropped>> = const { RefCell::new(Vec::new()) };
}

enum Dropped {
    Buffers([BufferId; 2]),
    Texture(TextureId),
}

impl Dropped {
    fn queue(self) {
        _ = DROPPED.try_with(|dropped| dropped.borrow_mut().push(self));
    }
}

#[allow(unsafe_code)]
fn context<'a>() -> InternalGlContext<'a> {
    // SAFETY: each caller lets go of it before it calls macroquad, a game's code or this again.
    unsafe { get_internal_gl() }
}

/// Vertices, and indices.
pub struct Buffers([BufferId; 2], i32);

impl Buffers {
    pub fn new(vertices: &[VertexArt], indices: &[u16]) -> Self {
        Self(
            new_buffers(context().quad_context, vertices, indices),
            indices.len() as i32,
        )
    }
}

fn new_buffers(
    gl: &mut dyn RenderingBackend,
    vertices: &[VertexArt],
    indices: &[u16],
) -> [BufferId; 2] {
    [
        (BufferType::VertexBuffer, BufferSource::slice(vertices)),
        (BufferType::IndexBuffer, BufferSource::slice(indices)),
    ]
    .map(|(kind, source)| gl.new_buffer(kind, BufferUsage::Immutable, source))
}

impl Drop for Buffers {
    fn drop(&mut self) {
        Dropped::Buffers(self.0).queue();
    }
}

pub struct Texture(TextureId);

impl Texture {
    pub fn new(art: TextureArt) -> Self {
        let (gl, pixels) = (context().quad_context, art.pixels.into_powers_of_two());
        let params = TextureParams {
            width: pixels.size[0],
            height: pixels.size[1],
            mag_filter: if art.is_smooth {
                FilterMode::Linear
            } else {
                FilterMode::Nearest
            },
            mipmap_filter: MipmapFilterMode::Linear,
            allocate_mipmaps: true,
            ..TextureParams::default()
        };
        let texture = gl.new_texture_from_data_and_format(&pixels.rgba, params);
        let [across, down] = art.wrap.map(|wrap| match wrap {
            Wrap::Repeat => TextureWrap::Repeat,
            Wrap::Mirror => TextureWrap::Mirror,
            Wrap::Clamp => TextureWrap::Clamp,
        });
        gl.texture_set_wrap(texture, across, down);
        gl.texture_generate_mipmaps(texture);
        Self(texture)
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        Dropped::Texture(self.0).queue();
    }
}

/// The shaders' three matrices and their `values`, which `scene.glsl` names.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Uniforms {
    pub camera: Mat4,
    pub shadow: Mat4,
    pub model: Mat4,
    /// With 1 / visibility.
    pub eye: Vec4,
    /// With about the size of a shadow's pixel, or 0 for no shadows.
    pub sun: Vec4,
    pub sunlight: Vec4,
    pub shade: Vec4,
    pub sky: Vec4,
    pub horizon: Vec4,
    pub color: Vec4,
    pub glow: Vec4,
    /// Gloss, cutoff, whether it is lit, and whether its texture's alpha counts.
    pub finish: Vec4,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Solid,
    Holed,
    Blended,
    /// [`Blended`](Self::Blended), with no colour written.
    DepthOnly,
    Shadow,
    Sky,
}

/// What lasts as long as the window.
struct Kept {
    shaders: Vec<(&'static str, ShaderId)>,
    /// By program, and by whether back faces show.
    pipelines: Vec<((Program, bool), Pipeline)>,
    white: TextureId,
    /// One triangle that covers the picture.
    cover: [BufferId; 2],
    shadows: Option<(RenderPass, TextureId)>,
}

impl Kept {
    fn new(gl: &mut dyn RenderingBackend) -> Self {
        let corners = [[-1.0, -1.0, 1.0], [3.0, -1.0, 1.0], [-1.0, 3.0, 1.0]];
        let corners = corners.map(|position| VertexArt {
            position,
            normal: [0.0; 3],
            uv: [0.0; 2],
            color: [0; 4],
        });
        Self {
            shaders: Vec::new(),
            pipelines: Vec::new(),
            white: gl.new_texture_from_rgba8(1, 1, &[u8::MAX; 4]),
            cover: new_buffers(gl, &corners, &[0, 1, 2]),
            shadows: None,
        }
    }

    fn shader(&mut self, gl: &mut dyn RenderingBackend, name: &'static str) -> ShaderId {
        remembered(&mut self.shaders, name, || {
            let [vertex, fragment] = ["VERTEX", "FRAGMENT"].map(|stage| {
                let code = include_str!("scene.glsl");
                format!("#version 100\n#define {stage}\n#define {name}\n#define PIXELS {SHADOW_PIXELS}.0\n{code}")
            });
            let uniforms = vec![
                // Of an array of matrices, miniquad's script for pages passes on only the first.
                UniformDesc::new("CAMERA", UniformType::Mat4),
                UniformDesc::new("SUN_CAMERA", UniformType::Mat4),
                UniformDesc::new("MODEL", UniformType::Mat4),
                UniformDesc::new("values", UniformType::Float4).array(9),
            ];
            let meta = ShaderMeta {
                uniforms: UniformBlockLayout { uniforms },
                images: vec!["skin".into(), "shadows".into()],
            };
            let source = ShaderSource::Glsl {
                vertex: &vertex,
                fragment: &fragment,
            };
            gl.new_shader(source, meta)
                .expect("the shaders are GLSL 100")
        })
    }

    fn pipeline(
        &mut self,
        gl: &mut dyn RenderingBackend,
        key @ (program, has_backs): (Program, bool),
    ) -> Pipeline {
        let name = match program {
            Program::Solid => "SOLID",
            Program::Holed | Program::Blended | Program::DepthOnly => "HOLED",
            Program::Shadow => "SHADOW",
            Program::Sky => "SKY",
        };
        let shader = self.shader(gl, name);
        remembered(&mut self.pipelines, key, || {
            let attributes = [
                VertexAttribute::new("position", VertexFormat::Float3),
                VertexAttribute::new("normal", VertexFormat::Float3),
                VertexAttribute::new("uv", VertexFormat::Float2),
                VertexAttribute::new("color", VertexFormat::Byte4),
            ];
            let alpha = BlendValue::SourceAlpha;
            let over = BlendState::new(
                Equation::Add,
                BlendFactor::Value(alpha),
                BlendFactor::OneMinusValue(alpha),
            );
            let shows = !matches!(program, Program::DepthOnly | Program::Shadow);
            let params = PipelineParams {
                cull_face: if has_backs {
                    CullFace::Nothing
                } else {
                    CullFace::Back
                },
                depth_test: Comparison::LessOrEqual,
                depth_write: true,
                color_blend: (program == Program::Blended).then_some(over),
                // A page would show through where alpha was lowered.
                color_write: (shows, shows, shows, false),
                ..PipelineParams::default()
            };
            gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, params)
        })
    }
}

fn remembered<K: PartialEq, T: Copy>(
    known: &mut Vec<(K, T)>,
    key: K,
    make: impl FnOnce() -> T,
) -> T {
    let found = known.iter().find(|(other, _)| *other == key);
    found
        .map(|(_, it)| *it)
        .unwrap_or_else(|| known.push_mut((key, make())).1)
}

pub struct Gpu<'a> {
    gl: &'a mut dyn RenderingBackend,
    kept: &'a mut Kept,
    camera: Mat4,
    pass: Option<RenderPass>,
    viewport: (i32, i32, i32, i32),
    current: Option<(Program, bool)>,
}

impl Gpu<'_> {
    /// Lets `draw` draw where macroquad would, over what that has drawn so far.
    pub fn with(draw: impl FnOnce(&mut Gpu<'_>)) {
        context().flush();
        let camera = context().quad_gl.get_projection_matrix();
        let InternalGlContext {
            quad_context: gl,
            quad_gl,
        } = context();
        for dropped in DROPPED.take() {
            match dropped {
                Dropped::Buffers(buffers) => {
                    buffers.into_iter().for_each(|it| gl.delete_buffer(it))
                }
                Dropped::Texture(texture) => gl.delete_texture(texture),
            }
        }
        let (pass, viewport) = (quad_gl.get_active_render_pass(), quad_gl.get_viewport());
        KEPT.with_borrow_mut(|kept| {
            let kept = kept.get_or_insert_with(|| Kept::new(gl));
            draw(&mut Gpu {
                gl,
                kept,
                camera,
                pass,
                viewport,
                current: None,
            });
        });
    }

    pub fn camera(&self) -> Mat4 {
        self.camera
    }

    pub fn begin_shadows(&mut self) {
        let (pass, _) = *self.kept.shadows.get_or_insert_with(|| {
            let [color, depth] = [TextureFormat::RGBA8, TextureFormat::Depth].map(|format| {
                self.gl.new_render_texture(TextureParams {
                    format,
                    width: SHADOW_PIXELS,
                    height: SHADOW_PIXELS,
                    min_filter: FilterMode::Nearest,
                    mag_filter: FilterMode::Nearest,
                    ..TextureParams::default()
                })
            });
            (self.gl.new_render_pass(color, Some(depth)), depth)
        });
        self.gl.begin_pass(Some(pass), PassAction::Nothing);
        self.gl.clear(None, Some(1.0), None);
    }

    pub fn begin_picture(&mut self) {
        let (x, y, width, height) = self.viewport;
        self.gl.begin_pass(self.pass, PassAction::Nothing);
        self.gl.apply_viewport(x, y, width, height);
        self.gl.apply_scissor_rect(x, y, width, height);
        self.gl.clear(None, Some(1.0), None);
    }

    pub fn end_pass(&mut self) {
        self.gl.end_render_pass();
        self.current = None;
    }

    pub fn draw(&mut self, program: Program, part: &PlacedPart, chunk: &Chunk, uniforms: Uniforms) {
        let material = part.material();
        let flag = |is_set: bool| f32::from(u8::from(is_set));
        let has_alpha = material.is_blended || material.cutoff > 0.0;
        let uniforms = Uniforms {
            model: part.transform,
            color: part.color,
            glow: Vec3::from(material.glow).extend(0.0),
            finish: Vec4::new(
                material.gloss,
                material.cutoff,
                flag(material.is_lit),
                flag(has_alpha),
            ),
            ..uniforms
        };
        let has_backs = material.is_double_sided || program == Program::Shadow;
        let skin = part.texture.as_ref().map_or(self.kept.white, |it| it.0);
        self.triangles(
            (program, has_backs),
            chunk.buffers.0,
            chunk.buffers.1,
            skin,
            &uniforms,
        );
    }

    pub fn draw_sky(&mut self, uniforms: Uniforms) {
        self.triangles(
            (Program::Sky, true),
            self.kept.cover,
            3,
            self.kept.white,
            &uniforms,
        );
    }

    fn triangles(
        &mut self,
        key: (Program, bool),
        [vertices, indices]: [BufferId; 2],
        corners: i32,
        skin: TextureId,
        uniforms: &Uniforms,
    ) {
        if self.current.replace(key) != Some(key) {
            let pipeline = self.kept.pipeline(self.gl, key);
            self.gl.apply_pipeline(&pipeline);
        }
        let shadows = self
            .kept
            .shadows
            .map_or(self.kept.white, |(_, depth)| depth);
        self.gl
            .apply_bindings_from_slice(&[vertices], indices, &[skin, shadows]);
        self.gl.apply_uniforms(UniformsSource::table(uniforms));
        self.gl.draw(0, corners, 1);
    }
}
