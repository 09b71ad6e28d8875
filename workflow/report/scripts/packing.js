// Turns back what shapecode/unicode/explorer/packing.py wrote.

const ARRAYS = { uint8: Uint8Array, int8: Int8Array, float32: Float32Array };

/** The same tree, with a typed array in place of each packed one. */
async function unpacked(tree) {
  if (tree === null || typeof tree !== "object") return tree;
  if (Array.isArray(tree)) return Promise.all(tree.map(unpacked));
  if ("gzip" in tree) return inflated(tree);
  const entries = Object.entries(tree).map(async ([key, part]) => [key, await unpacked(part)]);
  return Object.fromEntries(await Promise.all(entries));
}

async function inflated({ kind, gzip }) {
  const text = atob(gzip);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new ARRAYS[kind](await new Response(stream).arrayBuffer());
}

/** One row of a quantised matrix. */
function rowOf({ whole, scales }, row) {
  const length = whole.length / scales.length;
  const numbers = whole.subarray(row * length, (row + 1) * length);
  return Float32Array.from(numbers, (number) => number * scales[row]);
}
