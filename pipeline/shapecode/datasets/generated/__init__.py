"""Synthetic classes, each a function from random numbers to a labelled shape."""

from shapecode.datasets.generated.objects import (
    airplane,
    boat,
    car,
    chair,
    helicopter,
    lamp,
    mug,
    table,
)

BUILDERS = {
    build.__name__: build for build in (airplane, boat, car, chair, helicopter, lamp, mug, table)
}
