//! Volume, centre and inertia. parry's sums of these use the platform's `acos`, and so differ
//! between machines; only its closed forms are used.

use rapier3d_f64::parry::shape::Shape;

use crate::float::{Matrix, Pose, Rotation, Vector};

/// One part, at a density of 1.
#[derive(Clone, Copy)]
pub(super) struct Lump {
    volume: f64,
    pub centre: Vector,
    /// About the centre.
    inertia: Matrix,
}

impl Lump {
    pub fn of_primitive(shape: &dyn Shape) -> Self {
        let mass = shape.mass_properties(1.0);
        Self {
            volume: mass.mass(),
            centre: Vector::ZERO,
            inertia: mass.reconstruct_inertia_matrix(),
        }
    }

    /// Adds up a tetrahedron from the first corner to each face.
    pub fn of_polyhedron(corners: &[Vector], faces: &[[u32; 3]]) -> Self {
        let (mut volume, mut moment, mut inertia) = (0.0, Vector::ZERO, Matrix::ZERO);
        for face in faces {
            let [a, b, c] = face.map(|corner| corners[corner as usize] - corners[0]);
            let own = a.dot(b.cross(c)) / 6.0;
            volume += own;
            moment += (a + b + c) * (own / 4.0);
            inertia += (point_mass(a) + point_mass(b) + point_mass(c) + point_mass(a + b + c))
                * (own / 20.0);
        }
        let centre = moment / volume;
        Self {
            volume,
            centre: corners[0] + centre,
            inertia: inertia - point_mass(centre) * volume,
        }
    }

    pub fn placed(self, pose: Pose) -> Self {
        let turn = Matrix::from_quat(pose.rotation);
        Self {
            centre: pose * self.centre,
            inertia: turn * self.inertia * turn.transpose(),
            ..self
        }
    }
}

/// A whole shape, at a density of 1.
pub(crate) struct Mass {
    pub volume: f64,
    pub centre: Vector,
    /// About the three axes of `frame`.
    pub inertia: Vector,
    pub frame: Rotation,
}

impl Mass {
    pub(super) fn of(lumps: &[Lump]) -> Self {
        let volume = lumps.iter().map(|lump| lump.volume).sum();
        let centre = lumps
            .iter()
            .map(|lump| lump.centre * lump.volume)
            .sum::<Vector>()
            / volume;
        let about_centre =
            |lump: &Lump| lump.inertia + point_mass(lump.centre - centre) * lump.volume;
        let (inertia, frame) = principal_axes(lumps.iter().map(about_centre).sum());
        Self {
            volume,
            centre,
            inertia,
            frame,
        }
    }
}

/// The inertia of a unit mass at `arm`.
fn point_mass(arm: Vector) -> Matrix {
    Matrix::IDENTITY * arm.length_squared()
        - Matrix::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

/// Jacobi's method, which needs only square roots.
fn principal_axes(mut tensor: Matrix) -> (Vector, Rotation) {
    let mut axes = Matrix::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(24) {
        let (own, other, coupling) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(p)[q]);
        if coupling.abs() <= (own + other).abs() * 1e-14 {
            continue;
        }
        let ratio = (other - own) / (2.0 * coupling);
        let tan = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cos = 1.0 / (tan * tan + 1.0).sqrt();
        let mut turn = Matrix::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, -tan * cos);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tan * cos, cos);
        (tensor, axes) = (turn.transpose() * tensor * turn, axes * turn);
    }
    let inertia = Vector::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z);
    (
        inertia.max(Vector::splat(1e-18)),
        Rotation::from_mat3(&axes).normalize(),
    )
}
