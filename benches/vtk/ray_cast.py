"""VTK's side of the volume benchmark, which starts this and times it.

Reads from stdin, as 32-bit floats, the eye, its target, the field of view and 256 opacities, and then SIDE³
bytes. For each further line, "linear" or "nearest", it renders them shaded on one thread, a sample to each
voxel's length, and prints the sum of the pixels' opacities and the CPU time in nanoseconds.
"""

import ctypes
import struct
import sys
import time

import numpy as np
import vtkmodules.vtkRenderingVolumeOpenGL2  # noqa: F401 (the mapper cannot be made without it)
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkRenderer, vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkFixedPointVolumeRayCastMapper


def volume_for(voxels: bytes, side: int, opacities: list[float]) -> vtkVolume:
    values = vtkUnsignedCharArray()
    values.SetNumberOfValues(side**3)
    memoryview(values).cast("B")[:] = voxels
    image = vtkImageData()
    image.SetDimensions(side, side, side)
    image.SetOrigin(0.5, 0.5, 0.5)
    image.GetPointData().SetScalars(values)
    mapper = vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputData(image)
    mapper.SetNumberOfThreads(1)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.SetSampleDistance(1.0)
    opacity, colour = vtkPiecewiseFunction(), vtkColorTransferFunction()
    for value, share in enumerate(opacities):
        opacity.AddPoint(value, share)
    colour.AddRGBPoint(0, 1, 1, 1)
    volume = vtkVolume()
    volume.SetMapper(mapper)
    volume.GetProperty().SetScalarOpacity(opacity)
    volume.GetProperty().SetColor(colour)
    volume.GetProperty().ShadeOn()
    return volume


def cast_rays(renderer: vtkRenderer, volume: vtkVolume) -> int:
    """The mapper's own steps, up to where it would hand the picture to OpenGL."""
    mapper = volume.GetMapper()
    grid = mapper.GetInput()
    mapper.PerImageInitialization(renderer, volume, 0, grid.GetOrigin(), grid.GetSpacing(), grid.GetExtent())
    mapper.PerVolumeInitialization(renderer, volume)
    mapper.PerSubVolumeInitialization(renderer, volume, 0)
    mapper.RenderSubVolume()
    picture = mapper.GetRayCastImage()
    (width, height), (used_width, used_height) = picture.GetImageMemorySize(), picture.GetImageInUseSize()
    address = int(picture.GetImage().split("_")[1], 16)
    pixels = np.frombuffer(ctypes.string_at(address, 8 * width * height), np.uint16).reshape(height, width, 4)
    return int(pixels[:used_height, :used_width, 3].sum() / 32767)


def main() -> None:
    side, picture_px = map(int, sys.argv[1:])
    numbers = list(struct.unpack("263f", sys.stdin.buffer.read(4 * 263)))
    volume = volume_for(sys.stdin.buffer.read(side**3), side, numbers[7:])
    renderer, window = vtkRenderer(), vtkRenderWindow()
    window.AddRenderer(renderer)
    window.SetSize(picture_px, picture_px)
    renderer.AddVolume(volume)
    camera = renderer.GetActiveCamera()
    camera.SetPosition(numbers[0:3])
    camera.SetFocalPoint(numbers[3:6])
    camera.SetViewAngle(numbers[6])
    renderer.ResetCameraClippingRange()
    renderer.CreateLight()
    for line in sys.stdin.buffer:
        volume.GetProperty().SetInterpolationType(int(line.strip() == b"linear"))
        start = time.process_time_ns()
        print(cast_rays(renderer, volume), time.process_time_ns() - start, flush=True)


if __name__ == "__main__":
    main()
