const element = (id) => document.getElementById(id);
const { names, places, groups, neighbours, distances, copies, pictures } = JSON.parse(
  element("shapes").textContent,
);
const [list, tiles, map] = ["list", "tiles", "map"].map(element);
const TILE_WIDTH = 124, CAPTION_HEIGHT = 40, MAP_MARGIN = 10;

const everyShape = [...names.keys()];
const folded = names.map((name) => name.normalize().toLowerCase());
const copySet = new Map(copies.flatMap((set, number) => set.map((shape) => [shape, number])));
const drawn = new Map(); // only the tiles in sight exist, by shape
let shown = [];
let picked = null;

const colour = (group) => `hsl(${(group * 137.5) % 360} 65% ${40 + (group % 3) * 9}%)`;

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function tile(shape, note) {
  const path = names[shape].split("/");
  const button = make(
    "button",
    { className: "tile", title: names[shape], onclick: () => pick(shape) },
    make("img", { src: `data:image/webp;base64,${pictures[shape]}`, alt: "" }),
    make("span", {}, path.pop()),
    make("small", {}, note ?? (path.join("/") || "\u00a0")),
  );
  button.style.setProperty("--group", colour(groups[shape]));
  return button;
}

function drawList() {
  const columns = Math.max(Math.floor(list.clientWidth / TILE_WIDTH), 1);
  const width = list.clientWidth / columns, height = width + CAPTION_HEIGHT;
  tiles.style.height = `${Math.ceil(shown.length / columns) * height}px`;
  const first = Math.max(Math.floor(list.scrollTop / height) - 1, 0) * columns;
  const inSight = shown.slice(first, first + (Math.ceil(list.clientHeight / height) + 3) * columns);
  for (const [shape, node] of drawn) {
    if (!inSight.includes(shape)) {
      node.remove();
      drawn.delete(shape);
    }
  }
  let next = null; // backwards, so that the Tab key follows the order on screen
  for (const [offset, shape] of [...inSight.entries()].reverse()) {
    if (!drawn.has(shape)) {
      const note = copySet.has(shape) ? `duplicate set ${copySet.get(shape) + 1}` : null;
      drawn.set(shape, tiles.insertBefore(tile(shape, note), next));
    }
    next = drawn.get(shape);
    next.ariaPressed = shape === picked;
    Object.assign(next.style, {
      left: `${(offset % columns) * width}px`,
      top: `${Math.floor((first + offset) / columns) * height}px`,
      width: `${width}px`,
    });
  }
}

function onMap(shape) {
  const sides = [map.width / devicePixelRatio, map.height / devicePixelRatio];
  return places[shape].map((share, axis) => MAP_MARGIN + share * (sides[axis] - 2 * MAP_MARGIN));
}

function drawMap() {
  map.width = map.clientWidth * devicePixelRatio;
  map.height = map.clientHeight * devicePixelRatio;
  const pen = map.getContext("2d"), size = names.length > 2000 ? 3 : 6;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const dot = (shape, fill, side) => {
    const [x, y] = onMap(shape);
    pen.fillStyle = fill;
    pen.fillRect(x - side / 2, y - side / 2, side, side);
  };
  if (shown.length < names.length) everyShape.forEach((shape) => dot(shape, "#ddd", size));
  shown.forEach((shape) => dot(shape, colour(groups[shape]), size));
  if (picked !== null) {
    dot(picked, "#000", 14);
    dot(picked, colour(groups[picked]), 8);
  }
}

function pick(shape) {
  picked = shape;
  const row = (id, members) => make("div", { id, className: "row" }, ...members);
  const twins = (copies[copySet.get(shape)] ?? []).filter((other) => other !== shape);
  const near = neighbours[shape].map((other, at) => tile(other, `${distances[shape][at]} away`));
  element("picked").replaceChildren(
    make("h2", {}, names[shape]),
    row("itself", [tile(shape, `group ${groups[shape] + 1}`)]),
    ...(twins.length ? [make("h3", {}, "Duplicates"), row("twins", twins.map((one) => tile(one)))] : []),
    make("h3", {}, "Most alike"),
    row("neighbours", near),
  );
  drawList();
  drawMap();
}

function filter() {
  const words = element("filter").value.normalize().toLowerCase().split(/\s+/);
  const group = element("group").selectedIndex - 1;
  const byGroup = () => [...everyShape].sort((a, b) => groups[a] - groups[b]);
  shown = (element("copies").checked ? copies.flat() : byGroup()).filter(
    (shape) =>
      (group < 0 || groups[shape] === group) && words.every((word) => folded[shape].includes(word)),
  );
  element("count").value = `${shown.length.toLocaleString()} of ${names.length.toLocaleString()}`;
  drawn.clear();
  tiles.replaceChildren();
  list.scrollTop = 0;
  drawList();
  drawMap();
}

const sizes = groups.reduce((counts, group) => ((counts[group] = (counts[group] ?? 0) + 1), counts), []);
element("group").append(
  make("option", {}, "All groups"),
  ...sizes.map((size, group) => make("option", {}, `Group ${group + 1} (${size})`)),
);
for (const id of ["filter", "group", "copies"]) element(id).oninput = filter;
list.onscroll = drawList;
map.onclick = ({ offsetX, offsetY }) => {
  const far = (shape) => Math.hypot(onMap(shape)[0] - offsetX, onMap(shape)[1] - offsetY);
  const distance = shown.map(far);
  if (shown.length) pick(shown[distance.indexOf(distance.reduce((a, b) => Math.min(a, b)))]);
};
onresize = () => (drawList(), drawMap());
filter();
