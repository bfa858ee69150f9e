use std::collections::BTreeSet;

use glam::{DVec3, Quat, UVec3, Vec3};
use rand::RngExt;
use terragaze_voxel::{Method, VoxelError, VoxelizeOptions, voxelize};

use crate::shapes::{all_cells, cells, cuboid, mesh, random, torus, voxels};

const SIDE: u32 = 12;

/// On a grid of unit cells, which two points at its corners span.
fn touched(triangle: [Vec3; 3], method: Method) -> BTreeSet<[u32; 3]> {
    let scene = mesh(&[[Vec3::ZERO; 3], [Vec3::splat(SIDE as f32); 3], triangle]);
    match voxelize(&scene, &VoxelizeOptions { method, ..VoxelizeOptions::surface(SIDE) }, &|_, _| ()) {
        Err(VoxelError::NoFragments) => BTreeSet::new(),
        voxelized => cells(&voxelized.unwrap().model),
    }
}

/// Whether anything is left after clipping by each of the box's planes.
fn survives_clipping(triangle: [Vec3; 3], cell: UVec3, margin: f64) -> bool {
    let mut polygon: Vec<DVec3> = triangle.map(|corner| corner.as_dvec3() - cell.as_dvec3() - 0.5).to_vec();
    for normal in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let room = |point: DVec3| 0.5 + margin - point.dot(normal);
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            kept.extend((room(from) >= 0.0).then_some(from));
            if (room(from) >= 0.0) != (room(to) >= 0.0) {
                kept.push(from.lerp(to, room(from) / (room(from) - room(to))));
            }
        }
        polygon = kept;
    }
    !polygon.is_empty()
}

/// With corners on a lattice of this many steps to a cell. Some are lines or points, and some lie in a plane
/// of the grid.
fn random_triangles(steps: u32) -> impl Iterator<Item = [Vec3; 3]> {
    let mut rng = random(steps.into());
    (0..240).map(move |k| {
        let mut point =
            || Vec3::from([(); 3].map(|()| rng.random_range(0..=SIDE * steps) as f32 / steps as f32));
        let [a, b, c] = [point(), point(), point()];
        match k % 8 {
            0 => [a, a, a],
            1 => [a, b, b],
            2 => [a, (a + b) / 2.0, b],
            3 => [a, b.with_y(a.y), c.with_y(a.y)],
            4 => [a, a.lerp(b, 0.125), a.lerp(c, 0.125)],
            _ => [a, b, c],
        }
    })
}

#[test]
fn overlap_flood_and_clipping_find_the_same_cells() {
    for triangle in [1, 2, 64, 1 << 17].into_iter().flat_map(random_triangles) {
        let found = touched(triangle, Method::Overlap);
        assert_eq!(found, touched(triangle, Method::Flood), "{triangle:?}");
        assert!(touched(triangle, Method::Raster).is_subset(&found), "{triangle:?}");
        // Corners that are off the fixed-point lattice move by less than this.
        let is_on_lattice = triangle.iter().all(|corner| (corner * 1024.0).fract() == Vec3::ZERO);
        let margins = if is_on_lattice { [1e-11; 2] } else { [-1e-4, 1e-4] };
        for cell in
            all_cells(UVec3::splat(SIDE)).filter(|&it| it != UVec3::ZERO && it != UVec3::splat(SIDE - 1))
        {
            let [surely, perhaps] = margins.map(|margin| survives_clipping(triangle, cell, margin));
            assert!((surely..=perhaps).contains(&found.contains(&cell.to_array())), "{triangle:?} {cell}");
        }
    }
}

#[test]
fn the_highest_resolution_does_not_overflow() {
    let slab = mesh(&[[Vec3::new(0.0, 0.0, 1.0), Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0)]]);
    let found = voxels(&slab, 2048, Method::Overlap, false).model.grid.occupied();
    // The plane x + y + z = 2048 touches the cells whose coordinates add up to 2045 to 2048.
    assert!(found.cells().all(|cell| (2045..=2048).contains(&cell.element_sum())));
    assert_eq!(found.count(), (2045..=2048u64).map(|sum| (sum + 1) * (sum + 2) / 2).sum::<u64>() - 3);
}

#[test]
fn a_cube_is_filled_although_rays_run_through_its_diagonals() {
    let cube = mesh(&cuboid(Vec3::splat(-0.3), Vec3::splat(0.4)));
    for method in [Method::Overlap, Method::Flood, Method::Raster] {
        for side in [1, 2, 3, 8, 17, 40] {
            let solid = voxels(&cube, side, method, true);
            let side = u64::from(side);
            assert_eq!(solid.voxels, side.pow(3));
            assert_eq!(solid.surface_voxels, side.pow(3) - side.saturating_sub(2).pow(3));
        }
    }
}

#[test]
fn an_octahedron_is_filled_although_rays_run_through_its_vertices_and_edges() {
    let octants =
        (0..8).map(|k| [0, 1, 2].map(|axis| Vec3::AXES[axis] * if k >> axis & 1 == 0 { 1.0 } else { -1.0 }));
    // Half the faces wind inwards, so only parity can tell.
    let octahedron = mesh(&octants.collect::<Vec<_>>());
    assert!(octahedron.topology().watertight && !octahedron.topology().oriented);
    let reach = |cell: &UVec3| ((cell.as_vec3() - 10.0).abs() - 0.5).max(Vec3::ZERO).element_sum();
    let expected = all_cells(UVec3::splat(21)).filter(|cell| reach(cell) <= 10.5).map(Into::into).collect();
    assert_eq!(cells(&voxels(&octahedron, 21, Method::Overlap, true).model), expected);
}

#[test]
fn the_volume_lies_between_the_solid_with_and_without_its_surface() {
    let mut rng = random(3);
    for resolution in [9, 30, 71, 128] {
        let turn = Quat::from_scaled_axis(Vec3::from(rng.random::<[f32; 3]>()) * 3.0);
        let torus = mesh(&torus(24).iter().map(|corners| corners.map(|at| turn * at)).collect::<Vec<_>>());
        let solid = voxels(&torus, resolution, Method::Overlap, true);
        let volume = torus.topology().volume.unwrap() / solid.voxel_size.powi(3);
        assert!((solid.voxels - solid.surface_voxels) as f64 <= volume && volume <= solid.voxels as f64);
        // Three views leave no gap between faces, so the inside is a sealed cavity.
        let raster = voxels(&torus, resolution, Method::Raster, false).model.grid.occupied();
        assert!(raster.sealed().count() as f64 > volume);
    }
}

#[test]
fn overlapping_shells_unite_and_a_nested_one_is_a_cavity() {
    let cube = |low: f32, high: f32| cuboid(Vec3::splat(low), Vec3::splat(high));
    let count = |shells: &[Vec<[Vec3; 3]>]| voxels(&mesh(&shells.concat()), 20, Method::Overlap, true).voxels;
    assert_eq!(count(&[cube(0.0, 13.5), cube(6.5, 20.0)]), 2 * 14u64.pow(3) - 8u64.pow(3));
    assert_eq!(count(&[cube(3.5, 16.5), cube(0.0, 20.0)]), 20u64.pow(3) - 12u64.pow(3));
    let island = count(&[cube(0.0, 20.0), cube(3.5, 16.5), cube(7.5, 12.5)]);
    assert_eq!(island, 20u64.pow(3) - 12u64.pow(3) + 6u64.pow(3));
}

#[test]
fn a_mesh_that_is_not_watertight_is_named() {
    let solid = VoxelizeOptions { solid: true, ..VoxelizeOptions::surface(10) };
    let cube = cuboid(Vec3::ZERO, Vec3::ONE);
    let error = voxelize(&mesh(&cube[2..]), &solid, &|_, _| ()).unwrap_err();
    assert!(error.to_string().contains("not watertight (4 edges have one face"), "{error}");

    let sharing_an_edge = mesh(&[cube, cuboid(Vec3::new(1.0, 1.0, 0.0), Vec3::new(2.0, 2.0, 1.0))].concat());
    let filled = voxelize(&sharing_an_edge, &solid, &|_, _| ()).unwrap();
    assert!(filled.model.warnings[0].contains("not watertight"));
    assert_eq!(filled.voxels, 2 * 6 * 6 * 5 - 2 * 2 * 5);
}

#[test]
fn what_has_no_voxels_is_refused() {
    let attempt = |triangle, options| voxelize(&mesh(&[triangle]), &options, &|_, _| ()).unwrap_err();
    let (line, surface) = ([Vec3::ZERO, Vec3::ONE, Vec3::ONE], VoxelizeOptions::surface);
    assert!(matches!(attempt([Vec3::ONE; 3], surface(8)), VoxelError::NoExtent));
    assert!(matches!(attempt(line, surface(0)), VoxelError::Resolution(0)));
    assert!(matches!(attempt(line, surface(2049)), VoxelError::Resolution(2049)));
    let raster = VoxelizeOptions { method: Method::Raster, ..surface(8) };
    assert!(matches!(attempt(line, raster), VoxelError::NoFragments));
}

#[test]
fn many_colours_are_reduced_to_near_ones() {
    let mut cube = mesh(&cuboid(Vec3::ZERO, Vec3::ONE));
    cube.colours = cube.positions.iter().map(|at| 0.2 + 0.6 * at).collect();
    cube.materials[0].colour = Vec3::ONE;
    let model = voxels(&cube, 40, Method::Overlap, false).model;
    for cell in cells(&model) {
        let linear = 0.2 + 0.6 * (UVec3::from(cell).as_vec3() + 0.5) / 40.0;
        let exact = 255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055);
        assert!(exact.distance(crate::shapes::colour(&model, cell).map(f32::from).into()) < 20.0, "{cell:?}");
    }
}
