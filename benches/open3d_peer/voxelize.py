"""Open3D's side of the voxelizing benchmark, which starts this and times it.

Reads VERTICES positions and TRIANGLES triples of indices from stdin. Then, for each further line, voxelizes
the surface at the resolution on that line and prints the number of voxels and the CPU time in nanoseconds.
"""

import sys
import time

import numpy as np
import open3d as o3d


def main() -> None:
    vertices, triangles = map(int, sys.argv[1:])
    positions = np.frombuffer(sys.stdin.buffer.read(12 * vertices), np.float32).reshape(-1, 3)
    indices = np.frombuffer(sys.stdin.buffer.read(12 * triangles), np.int32).reshape(-1, 3)
    mesh = o3d.geometry.TriangleMesh(
        o3d.utility.Vector3dVector(positions.astype(np.float64)), o3d.utility.Vector3iVector(indices.copy())
    )
    low, high = mesh.get_min_bound(), mesh.get_max_bound()
    counts: dict[int, int] = {}
    for line in sys.stdin.buffer:
        resolution = int(line)
        size = max(high - low) / resolution
        start = time.process_time_ns()
        grid = o3d.geometry.VoxelGrid.create_from_triangle_mesh_within_bounds(mesh, size, low, high)
        took = time.process_time_ns() - start
        if resolution not in counts:
            counts[resolution] = len(grid.get_voxels())
        del grid
        print(counts[resolution], took, flush=True)


if __name__ == "__main__":
    main()
