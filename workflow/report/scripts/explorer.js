// Wires the explorer's controls to its map and viewers.
// Names are the user's text, so they never go in as markup.

const element = (id) => document.getElementById(id);
const { dots } = JSON.parse(element("scene").textContent);
const labels = [...new Set(dots.map((dot) => dot.label))].sort();
for (const [row, dot] of dots.entries()) {
  const name = [dot.id, dot.label, dot.split].filter(Boolean).join(" · ");
  Object.assign(dot, { row, name, style: classStyle(labels.indexOf(dot.label)) });
}

// Controls and pictures are all drawn from this, so they cannot disagree. Back restores it.
const other = dots.find((dot) => dot.label !== dots[0].label) ?? dots.at(-1);
const first = { words: "", label: null, picked: 0, from: 0, to: other.row, share: 50 };
const signature = `${dots.length} ${dots[0].id}`; // the report may have been made again since
const state = { ...first, ...(history.state?.signature === signature && history.state), signature };
const viewers = {};
let shapes;

const map = new CodeMap(element("map"), dots, {
  onPick: (dot) => change({ picked: dot.row }),
  onPoint: (dot) => (element("pointed").textContent = dot?.name ?? ""),
});

function change(changes) {
  const changed = (...keys) => keys.some((key) => key in changes);
  Object.assign(state, changes);
  if (changed("words", "label")) showFound();
  if (changed("words", "label", "picked")) showPicked();
  if (changed("from", "to", "share")) showBlend();
  remember();
}

let remembering;
function remember() {
  clearTimeout(remembering); // browsers limit how often history may be written
  remembering = setTimeout(() => history.replaceState(state, ""), 100);
}

function foundDots() {
  const folded = (text) => text.normalize("NFC").toLowerCase();
  const words = folded(state.words).split(/\s+/);
  return dots.filter(
    (dot) =>
      [null, dot.label].includes(state.label) &&
      words.every((word) => folded(dot.name).includes(word)),
  );
}

function optionsOf(some) {
  const sorted = some.toSorted((one, next) =>
    one.id.localeCompare(next.id, "en", { numeric: true }),
  );
  return sorted.map((dot) => new Option(dot.id, dot.row));
}

function showFound() {
  const found = foundDots();
  element("find").value = state.words;
  element("found").replaceChildren(...optionsOf(found));
  element("count").textContent = `${found.length} of ${dots.length} shapes`;
  for (const [number, button] of [...element("classes").children].entries()) {
    button.setAttribute("aria-pressed", labels[number] === state.label);
  }
}

const pictureOf = (dot) => `data:image/png;base64,${dot.picture}`;

function showPicked() {
  const dot = dots[state.picked];
  map.show(foundDots(), dot);
  element("found").value = dot.row;
  element("picked-name").textContent = dot.name;
  element("picked-picture").src = pictureOf(dot);
  viewers.picked?.show(storedPainters(dot.row));
}

function storedPainters(row) {
  const start = 3 * shapes.counts.slice(0, row).reduce((sum, count) => sum + count, 0);
  const bytes = shapes.cloud.subarray(start, start + 3 * shapes.counts[row]);
  const cloud = pointsPainter(Float32Array.from(bytes, (byte) => byte / 255 - 0.5));
  if (!shapes.cells) return { cloud };
  const { side, bits } = shapes.cells;
  const own = bits.subarray(row * Math.ceil(side ** 3 / 8));
  return { cloud, cells: voxelsPainter(side, (index) => own[index >> 3] & (128 >> (index & 7))) };
}

function showBlend() {
  for (const key of ["from", "to", "share"]) element(key).value = state[key];
  for (const end of ["from", "to"]) element(`${end}-picture`).src = pictureOf(dots[state[end]]);
  element("share-text").textContent = `${state.share}%`;
  if (!viewers.blend) return;
  const code = codeBetween(shapes, state.from, state.to, state.share / 100);
  const [cloud, cells] = [shapes.decoders.cloud, shapes.decoders.cells].map(
    (decoder) => decoder && decode(decoder, code),
  );
  viewers.blend.show({
    cloud: cloud && pointsPainter(cloud),
    cells: cells && voxelsPainter(sideOf(cells.length), (index) => cells[index] > 0),
  });
}

function classButton(label, number) {
  const [button, mark] = ["button", "span"].map((tag) => document.createElement(tag));
  const style = classStyle(number);
  Object.assign(mark, { textContent: style.mark, ariaHidden: true });
  mark.style.color = style.colour;
  button.append(mark, label || "no label");
  button.addEventListener("click", () => change({ label: state.label === label ? null : label }));
  return button;
}

function wireControls() {
  const on = (id, event, changes) =>
    element(id).addEventListener(event, ({ target }) => change(changes(target.value)));
  element("classes").append(...labels.map(classButton));
  on("find", "input", (words) => ({ words }));
  on("found", "input", (row) => ({ picked: Number(row) }));
  element("find").addEventListener("keydown", ({ key }) => {
    const best = element("found").options[0];
    if (key === "Enter" && best) change({ picked: Number(best.value) });
  });
  on("share", "input", (share) => ({ share: Number(share) }));
  for (const end of ["from", "to"]) {
    element(end).append(...optionsOf(dots));
    on(end, "input", (row) => ({ [end]: Number(row) }));
    on(`blend-${end}`, "click", () => ({ [end]: state.picked }));
    element(`blend-${end}`).addEventListener("click", () => element(end).focus()); // scrolls to it
  }
  addEventListener("hashchange", remember);
  addEventListener("pageshow", () => change(state));
}

async function start() {
  wireControls();
  // Absent if the page has been moved away from the file that holds its shapes.
  shapes = window.shapes && (await unpacked(window.shapes));
  const blends = shapes && Object.keys(shapes.decoders).length > 0;
  for (const part of document.querySelectorAll(".in-3d")) part.hidden = !shapes;
  for (const part of document.querySelectorAll(".blending")) part.hidden = !blends;
  if (shapes) viewers.picked = new Viewer(element("picked"));
  else element("no-shapes").hidden = false;
  if (blends) viewers.blend = new Viewer(element("blend"));
  change(state);
  element("explorer").ariaBusy = false;
}

start();
