mod blocks;
mod levels;
mod mesh_files;
mod reference;
mod shapes;
mod volumes;
mod vox_files;
mod voxelizing;
