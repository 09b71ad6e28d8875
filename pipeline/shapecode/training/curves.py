"""Training curves for TensorBoard, written as training goes."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.summary_pb2 import Summary

from shapecode.training.loop import Watch


@contextmanager
def writing_curves(folder: Path) -> Iterator[Watch]:
    """Each term is a chart, such as `validation/reconstruction points>voxels`."""
    folder.mkdir(parents=True, exist_ok=True)
    # SummaryWriter would hold events back in a thread, and a killed job would lose them.
    writer = EventsWriter(str(folder / "events"), f".{os.getpid()}")

    def watch(step: int, kind: str, terms: dict[str, float]) -> None:
        values = [Summary.Value(tag=f"{kind}/{k}", simple_value=v) for k, v in terms.items()]
        writer.write_event(Event(wall_time=time.time(), step=step, summary=Summary(value=values)))
        writer.flush()

    try:
        yield watch
    finally:
        writer.close()
