// Blends two codes as shapecode/unicode/translation/blending.py does.

/** The code that lies `share` of the way between two shapes' codes, settled if it can be. */
function codeBetween({ codes, decoders, settling }, from, to, share) {
  const [start, end] = [from, to].map((row) => rowOf(codes, row));
  const code = start.map((value, index) => value + share * (end[index] - value));
  if (!settling) return code;
  const pull = 4 * settling.pull * share * (1 - share);
  encodeCells(decode(decoders.cloud, code), settling).forEach((value, index) => {
    code[index] += pull * (value - code[index]);
  });
  return code;
}

/** The cells of a cloud's code, as representations/points/grid.py encodes them. */
function encodeCells(points, { first, merge, positions, rest }) {
  const marks = new Uint8Array(32 ** 3);
  for (let index = 0; index < points.length / 3; index++) {
    const place = cellOf(points, index, 3).map((at) => Math.floor((at + 0.5) * 32));
    marks[
      indexOf(
        place.map((at) => Math.min(Math.max(at, 0), 31)),
        32,
      )
    ] = 2;
  }
  const lineOf = (place, axis) => 32 ** 2 * axis + indexOf([0, ...place.toSpliced(axis, 1)], 32);
  const lines = new Float32Array(3 * 32 ** 2);
  marks.forEach((mark, index) => {
    if (mark) for (const axis of [0, 1, 2]) lines[lineOf(placeOf(index, 32), axis)] += mark;
  });
  const described = [];
  for (let index = 0; index < 8 ** 3; index++) {
    // A cell's eight fine cells follow one another, as `merge` reads them.
    const [cell, eighth] = [placeOf(index >> 3, 4), placeOf(index % 8, 2)];
    const patch = Array.from({ length: 4 ** 3 }, (_, within) =>
      placeOf(within, 4).map((at, axis) => 8 * cell[axis] + 4 * eighth[axis] + at),
    );
    described.push(...patch.map((place) => marks[indexOf(place, 32)]));
    for (const axis of [0, 1, 2]) {
      const face = patch.filter((place) => place[axis] % 4 === 0);
      described.push(...face.map((place) => Math.sqrt(lines[lineOf(place, axis)]) / 2));
    }
  }
  const fine = rectify(dense(Float32Array.from(described), first));
  return through(added(dense(fine, merge), positions), rest);
}
