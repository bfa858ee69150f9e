//! Voxel files, block meshing, voxelizing and volume rendering.
