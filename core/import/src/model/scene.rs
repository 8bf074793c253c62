//! A file's nodes and triangles, in place and in instep's axes.
//!
//! The floats here meet only `+`, `-`, `*` and `/`, which give the same bits on every machine.

use std::array;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use instep_core::{Fx, Vec3};

use super::file::{File, MOST_ELEMENTS};

/// Of nodes, and of the primitives that they place.
const MOST_NODES: usize = 65_536;
/// Well within what `Fx` holds, whatever the rules add to it.
const FARTHEST: f64 = 1e6;

pub struct Scene<'a> {
    /// Parents first.
    pub nodes: Vec<Node<'a>>,
    pub pieces: Vec<Piece<'a>>,
}

pub struct Node<'a> {
    pub name: &'a str,
    pub parent: Option<usize>,
    pub transform: Transform,
}

/// A primitive, where one node puts it.
pub struct Piece<'a> {
    pub node: usize,
    pub primitive: &'a Primitive,
    pub positions: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Scene<'a> {
    pub fn of(file: &'a File<'_>) -> Result<Self, String> {
        if file.root.nodes.len() > MOST_NODES {
            return Err(format!("a model has at most {MOST_NODES} nodes"));
        }
        let mut scene = Self {
            nodes: Vec::new(),
            pieces: Vec::new(),
        };
        let mut is_placed = vec![false; file.root.nodes.len()];
        let mut waiting = Vec::from_iter(
            roots(file)?
                .into_iter()
                .rev()
                .map(|root| (root, None::<usize>)),
        );
        let (mut vertices, mut corners) = (0, 0);
        while let Some((index, parent)) = waiting.pop() {
            let (node, number) = (file.get(index)?, scene.nodes.len());
            if std::mem::replace(&mut is_placed[index.value()], true) {
                return Err(format!(
                    "node {index} is in the scene twice, or inside itself"
                ));
            }
            let name = node.name.as_deref().unwrap_or_default();
            let own = Transform::of(node);
            let transform = parent.map_or(own, |parent| scene.nodes[parent].transform.after(own));
            check_reach(name, &transform.0)?;
            scene.nodes.push(Node {
                name,
                parent,
                transform,
            });
            waiting
                .extend((node.children.iter().flatten().rev()).map(|&child| (child, Some(number))));
            let mesh = node.mesh.map(|mesh| file.get(mesh)).transpose()?;
            for primitive in mesh.iter().flat_map(|mesh| &mesh.primitives) {
                let piece = Piece::of(file, primitive, number, transform)?;
                check_reach(name, &piece.positions)?;
                vertices += piece.positions.len();
                corners += piece.triangles.len() * 3;
                scene.pieces.push(piece);
                if vertices.max(corners) > MOST_ELEMENTS || scene.pieces.len() > MOST_NODES {
                    return Err(format!(
                        "a model has at most {} triangles, {MOST_ELEMENTS} vertices and {MOST_NODES} primitives",
                        MOST_ELEMENTS / 3
                    ));
                }
            }
        }
        scene.pieces.retain(|piece| !piece.triangles.is_empty());
        Ok(scene)
    }
}

/// The top nodes of the file's scene, or of all that it has if it has no scene.
fn roots(file: &File<'_>) -> Result<Vec<Index<json::Node>>, String> {
    let json::Root {
        scene,
        scenes,
        nodes,
        ..
    } = &file.root;
    if !scenes.is_empty() {
        return Ok(file.get(scene.unwrap_or(Index::new(0)))?.nodes.clone());
    }
    let mut roots = Vec::from_iter((0..nodes.len() as u32).map(|at| Some(Index::new(at))));
    for child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
        roots.get_mut(child.value()).map(Option::take);
    }
    Ok(roots.into_iter().flatten().collect())
}

fn check_reach(node: &str, points: &[[f64; 3]]) -> Result<(), String> {
    match points.as_flattened().iter().all(|it| it.abs() <= FARTHEST) {
        true => Ok(()),
        false => Err(format!(
            "node `{node}` has a place that is no number, or is over {FARTHEST} from the origin"
        )),
    }
}

impl<'a> Piece<'a> {
    fn of(
        file: &File<'_>,
        primitive: &'a Primitive,
        node: usize,
        transform: Transform,
    ) -> Result<Self, String> {
        let positions = match primitive.attributes.get(&Valid(Semantic::Positions)) {
            Some(&accessor) => file.numbers(accessor)?,
            None => Vec::new(),
        };
        let indices: Vec<u32> = match (primitive.indices, primitive.mode) {
            (Some(accessor), Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
                if !positions.is_empty() =>
            {
                file.numbers(accessor)?
                    .iter()
                    .map(|&[it]| it as u32)
                    .collect()
            }
            _ => (0..positions.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&it| it as usize >= positions.len()) {
            return Err(format!(
                "a triangle has vertex {index}, of {}",
                positions.len()
            ));
        }
        let windows = indices.array_windows();
        let mut triangles: Vec<[u32; 3]> = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => windows
                .enumerate()
                .map(|(at, &[a, b, c])| [[a, b, c], [a, c, b]][at % 2])
                .collect(),
            Valid(Mode::TriangleFan) => windows.map(|&[_, b, c]| [b, c, indices[0]]).collect(),
            _ => Vec::new(),
        };
        if transform.is_mirror() {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        let positions = positions
            .into_iter()
            .map(|at| transform.point(our_axes(at)))
            .collect();
        Ok(Self {
            node,
            primitive,
            positions,
            triangles,
        })
    }
}

/// glTF has y up and z to the front.
pub fn our_axes<T>([left, up, front]: [T; 3]) -> [T; 3] {
    [front, left, up]
}

pub fn fixed(point: [f64; 3]) -> Vec3 {
    let one = Fx::ONE.to_bits() as f64;
    Vec3::from_array(point.map(|part| Fx::from_bits((part * one).round() as i64)))
}

pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

pub fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Where the three axes go, and the origin.
#[derive(Clone, Copy)]
pub struct Transform(pub [[f64; 3]; 4]);

impl Transform {
    fn of(node: &json::Node) -> Self {
        let [a, b, c, origin]: [[f64; 3]; 4] = match node.matrix {
            Some(matrix) => {
                array::from_fn(|column| array::from_fn(|row| matrix[4 * column + row].into()))
            }
            None => {
                let [x, y, z, w] = node.rotation.unwrap_or_default().0.map(f64::from);
                // Files round their quaternions, and this takes out the length.
                let two = 2.0 / (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE);
                let scale = node.scale.unwrap_or([1.0; 3]).map(f64::from);
                [
                    [
                        1.0 - two * (y * y + z * z),
                        two * (x * y + z * w),
                        two * (x * z - y * w),
                    ]
                    .map(|it| it * scale[0]),
                    [
                        two * (x * y - z * w),
                        1.0 - two * (x * x + z * z),
                        two * (y * z + x * w),
                    ]
                    .map(|it| it * scale[1]),
                    [
                        two * (x * z + y * w),
                        two * (y * z - x * w),
                        1.0 - two * (x * x + y * y),
                    ]
                    .map(|it| it * scale[2]),
                    node.translation.unwrap_or_default().map(f64::from),
                ]
            }
        };
        let [a, b, c] = our_axes([a, b, c]);
        Self([a, b, c, origin].map(our_axes))
    }

    fn after(self, Self([x, y, z, origin]): Self) -> Self {
        Self([
            self.vector(x),
            self.vector(y),
            self.vector(z),
            self.point(origin),
        ])
    }

    fn vector(self, vector: [f64; 3]) -> [f64; 3] {
        array::from_fn(|row| dot(array::from_fn(|column| self.0[column][row]), vector))
    }

    fn point(self, point: [f64; 3]) -> [f64; 3] {
        let turned = self.vector(point);
        array::from_fn(|row| turned[row] + self.0[3][row])
    }

    /// What stays square to a surface, at any length.
    pub fn normal(self, normal: [f64; 3]) -> [f64; 3] {
        let [x, y, z, origin] = self.0;
        let sign = if self.is_mirror() { -1.0 } else { 1.0 };
        Self([cross(y, z), cross(z, x), cross(x, y), origin]).vector(normal.map(|it| it * sign))
    }

    fn is_mirror(self) -> bool {
        dot(cross(self.0[0], self.0[1]), self.0[2]) < 0.0
    }
}
