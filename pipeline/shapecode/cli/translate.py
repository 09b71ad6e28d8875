import sys
from pathlib import Path

from PIL import Image

from shapecode.api.model import mean_code
from shapecode.cli.job import Job
from shapecode.cli.outputs import ResultFolder
from shapecode.geometry.isosurface import voxel_surface
from shapecode.geometry.writing import write_ply
from shapecode.storage.atomic import replacing
from shapecode.support.files import as_text


def run(paths: list[Path], output: Path, to: str | None, job: Job) -> int:
    job.model.check_names(to)
    inputs = job.inputs(paths)
    folder = ResultFolder(output, inputs.files)

    def translate(path: Path) -> None:
        code = mean_code(job.codes(path, job.via))
        for name in [to] if to else job.model.representations:
            raster = job.model.decode(code, name)
            if name == "views":
                for number, view in enumerate(raster):
                    file = folder.path(path, f".views/{number}.png")
                    with replacing(file) as draft:
                        Image.fromarray(view).save(draft, "png")
                print(as_text(file.parent))
                continue
            if not raster.any():
                print(f"warning: {as_text(path)}: it decodes to an empty grid", file=sys.stderr)
            mesh = voxel_surface(raster) if name == "voxels" else None
            with replacing(file := folder.path(path, f".{name}.ply")) as draft:
                write_ply(draft, mesh.vertices if mesh else raster, mesh.faces if mesh else None)
            print(as_text(file))

    for _ in inputs.each("translate", translate):
        pass
    return inputs.exit_status
