"""VTK's own formats, through VTK: the outer surface of any grid, or else its points."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.io.polygons import FormatError, Polygons


def parse(path: Path) -> Polygons:
    """The outer surface of the file's grid, or its points."""
    try:
        from vtkmodules import vtkCommonCore, vtkIOLegacy, vtkIOXML
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkFiltersCore import vtkTriangleFilter
        from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
    except ImportError:
        raise FormatError("VTK files need the package vtk; run 'pip install vtk'") from None
    # VTK raises nothing. It prints its complaints, and gives what it has read so far.
    vtkCommonCore.vtkLogger.SetStderrVerbosity(vtkCommonCore.vtkLogger.VERBOSITY_OFF)
    before = vtkCommonCore.vtkOutputWindow.GetInstance()
    vtkCommonCore.vtkOutputWindow.SetInstance(complaints := vtkCommonCore.vtkStringOutputWindow())
    reader = {
        ".vtk": vtkIOLegacy.vtkDataSetReader,
        ".vtp": vtkIOXML.vtkXMLPolyDataReader,
        ".vtu": vtkIOXML.vtkXMLUnstructuredGridReader,
    }[path.suffix.lower()]()
    reader.SetFileName(str(path))
    reader.Update()
    vtkCommonCore.vtkOutputWindow.SetInstance(before)
    if said := re.sub(r"(?m)^.*: In .*$|\w+ \(0x\w+\): ", "", complaints.GetOutput() or "").split():
        raise FormatError(f"malformed VTK ({' '.join(said)[:100]})")
    data = reader.GetOutput()
    if data is None or not data.IsA("vtkPointSet") or not data.GetNumberOfPoints():
        raise FormatError("holds no points; images and volumes are not read")
    # If the text ends within a number, VTK says nothing, and leaves the other points unset.
    if not data.GetNumberOfCells() and _ends_within_text(path):
        raise FormatError("malformed VTK (cut short, or its last line has no end)")
    points = vtk_to_numpy(data.GetPoints().GetData()).astype(float)
    numbers = np.arange(len(points))
    if not data.IsA("vtkPolyData"):
        (outside := vtkGeometryFilter()).PassThroughPointIdsOn()
        data = _filtered(data, outside)
        numbers = vtk_to_numpy(data.GetPointData().GetArray(outside.GetOriginalPointIdsName()))
    if data.GetNumberOfStrips():
        data = _filtered(data, vtkTriangleFilter())
    corners = vtk_to_numpy(data.GetPolys().GetConnectivityArray()).astype(np.int64)
    if ((corners < 0) | (corners >= len(numbers))).any():
        raise FormatError(f"a vertex index is out of range ({len(points)} vertices)")
    sizes = np.diff(vtk_to_numpy(data.GetPolys().GetOffsetsArray())).astype(np.int64)
    return Polygons(points, numbers[corners], sizes)


def _filtered(data: Any, step: Any) -> Any:
    step.SetInputData(data)
    step.Update()
    return step.GetOutput()


def _ends_within_text(path: Path) -> bool:
    with path.open("rb") as file:
        is_text = b"\nASCII" in file.read(512).upper()
        file.seek(-1, 2)
        return is_text and not file.read().isspace()
