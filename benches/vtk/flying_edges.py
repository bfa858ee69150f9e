"""VTK's side of the isosurface benchmark, which starts this and times it.

Reads COUNT cubes of SIDE³ 32-bit floats from stdin. Then, for each further line, meshes them all with
normals on one thread and prints the number of triangles.
"""

import sys

from vtkmodules.vtkCommonCore import vtkFloatArray, vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D


def mesher_for(samples: bytearray, side: int) -> vtkFlyingEdges3D:
    values = vtkFloatArray()
    values.SetNumberOfValues(side**3)
    memoryview(values).cast("B")[:] = samples
    image = vtkImageData()
    image.SetDimensions(side, side, side)
    image.GetPointData().SetScalars(values)
    mesher = vtkFlyingEdges3D()
    mesher.SetInputData(image)
    mesher.SetValue(0, 0.0)
    mesher.ComputeNormalsOn()
    mesher.ComputeScalarsOff()
    return mesher


def main() -> None:
    side, count = map(int, sys.argv[1:])
    vtkSMPTools.SetBackend("Sequential")
    meshers = [mesher_for(bytearray(sys.stdin.buffer.read(4 * side**3)), side) for _ in range(count)]
    for _ in sys.stdin.buffer:
        triangles = 0
        for mesher in meshers:
            mesher.Modified()
            mesher.Update()
            triangles += mesher.GetOutput().GetNumberOfPolys()
        print(triangles, flush=True)


if __name__ == "__main__":
    main()
