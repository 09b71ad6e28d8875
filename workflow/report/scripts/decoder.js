// Runs a decoder that shapecode/unicode/explorer/decoders.py described.
// Values are flat: a cubic grid of cells, or a single one, with each cell's channels together.

function decode(decoder, code) {
  const values = through(code, decoder.layers);
  return values.map((value, index) => decoder.scale * value + decoder.offsets[index]);
}

const through = (values, layers) =>
  layers.reduce((given, layer) => LAYERS[layer.type](given, layer), values);
const rectify = (values) => values.map((value) => Math.max(value, 0));
const added = (values, others) => values.map((value, index) => value + others[index]);
const keep = (values) => values;
const LAYERS = { dense, normalise, subdivide, blend, rectify, keep, cells, axial, flow };

function dense(values, { weights: { whole, scales }, biases }) {
  const outputs = biases.length;
  const inputs = whole.length / outputs;
  const result = new Float32Array((values.length / inputs) * outputs);
  for (let index = 0; index < result.length; index++) {
    const row = index % outputs;
    const cell = Math.floor(index / outputs) * inputs;
    let sum = 0;
    for (let at = 0; at < inputs; at++) sum += whole[row * inputs + at] * values[cell + at];
    result[index] = sum * scales[row] + biases[row];
  }
  return result;
}

/** Each cell by itself. */
function normalise(values, { gains, biases, epsilon }) {
  const average = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
  const result = new Float32Array(values.length);
  for (let index = 0; index < values.length / gains.length; index++) {
    const cell = cellOf(values, index, gains.length);
    const mean = average(cell);
    const deviation = Math.sqrt(average(cell.map((value) => (value - mean) ** 2)) + epsilon);
    const scaled = cell.map((value, at) => ((value - mean) / deviation) * gains[at] + biases[at]);
    result.set(scaled, index * gains.length);
  }
  return result;
}

/** A grid code's cells, each joined with its share of the global numbers. */
function cells(code, { side, overall, widen, positions }) {
  const count = side ** 3;
  const local = code.length - overall.weights.whole.length / overall.biases.length;
  const shared = dense(code.subarray(local), overall);
  const joined = Array.from({ length: count }, (_, index) => [
    ...cellOf(code, index, local / count),
    ...cellOf(shared, index, shared.length / count),
  ]);
  return added(dense(Float32Array.from(joined.flat()), widen), positions);
}

/** A residual block in which each cell sees its whole row along each axis. */
function axial(values, { narrow, rows, widen }) {
  const hidden = through(values, narrow);
  const side = sideOf(values.length / widen.biases.length);
  const channels = hidden.length / side ** 3;
  const mixed = new Float32Array(hidden.length);
  rows.forEach((layer, axis) => {
    for (let first = 0; first < side ** 3; first++) {
      if (placeOf(first, side)[axis] > 0) continue;
      const row = Array.from({ length: side }, (_, at) => first + at * side ** (2 - axis));
      const given = row.flatMap((index) => [...cellOf(hidden, index, channels)]);
      dense(Float32Array.from(given), layer).forEach((value, at) => {
        mixed[row[Math.floor(at / channels)] * channels + (at % channels)] += value;
      });
    }
  });
  return added(values, dense(rectify(mixed), widen));
}

/** Rough points, moved by each of the cells' fields of displacements in turn. */
function flow(values, { start, rough, fields }) {
  const points = through(values, rough).map((offset, index) => start[index] + offset / 4);
  const [field, channels] = [through(values, fields), fields.at(-1).biases.length];
  for (let index = 0; index < points.length / 3; index++) {
    const point = cellOf(points, index, 3);
    for (let first = 0; first < channels; first += 3) {
      const moves = interpolate(field, channels, point);
      for (let axis = 0; axis < 3; axis++) point[axis] += moves[first + axis] / 4;
    }
  }
  return points;
}

/** A grid over the frame, read trilinearly at a point. */
function interpolate(values, channels, point) {
  const side = sideOf(values.length / channels);
  const place = Array.from(point, (at) => Math.min(Math.max((at + 0.5) * side - 0.5, 0), side - 1));
  const result = new Float32Array(channels);
  for (let index = 0; index < 8; index++) {
    const corner = placeOf(index, 2).map((step, axis) => Math.floor(place[axis]) + step);
    const weight = corner.reduce((all, at, axis) => all * (1 - Math.abs(at - place[axis])), 1);
    if (weight === 0) continue;
    const cell = cellOf(values, indexOf(corner, side), channels);
    for (let at = 0; at < channels; at++) result[at] += weight * cell[at];
  }
  return result;
}

/** Each cell becomes a patch of `factor` cells each way. */
function subdivide(values, layer) {
  const { factor, biases } = layer;
  const patches = dense(values, layer);
  const [side, channels] = [sideOf(patches.length / biases.length), biases.length / factor ** 3];
  const finer = new Float32Array(patches.length);
  for (let index = 0; index < patches.length / channels; index++) {
    const coarse = placeOf(Math.floor(index / factor ** 3), side);
    const place = placeOf(index % factor ** 3, factor).map(
      (at, axis) => coarse[axis] * factor + at,
    );
    finer.set(cellOf(patches, index, channels), indexOf(place, side * factor) * channels);
  }
  return finer;
}

/** A residual convolution over each cell's 27 neighbours. */
function blend(values, layer) {
  const channels = layer.biases.length;
  const [side, rectified] = [sideOf(values.length / channels), rectify(values)];
  const around = new Float32Array(27 * values.length);
  for (let index = 0; index < 27 * side ** 3; index++) {
    const centre = placeOf(Math.floor(index / 27), side);
    const neighbour = indexOf(
      placeOf(index % 27, 3).map((at, axis) => centre[axis] + at - 1),
      side,
    );
    if (neighbour >= 0) around.set(cellOf(rectified, neighbour, channels), index * channels);
  }
  return rectify(added(values, dense(around, layer)));
}

const cellOf = (values, index, channels) =>
  values.subarray(index * channels, (index + 1) * channels);
