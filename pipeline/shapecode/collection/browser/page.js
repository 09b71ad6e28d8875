const element = (id) => document.getElementById(id);
const { names, places, groups, typical, neighbours, distances, copies, pictures } = JSON.parse(
  element("shapes").textContent,
);
const [list, tiles, map] = ["list", "tiles", "map"].map(element);
const TILE_WIDTH = 124, CAPTION_HEIGHT = 56, MAP_MARGIN = 10, REACH = 14;

const everyShape = [...names.keys()];
const folded = names.map((name) => name.normalize().toLowerCase());
const copyOf = new Map(
  copies.flatMap((members, set) =>
    members.map(([shape, difference, scale, bytes]) => [shape, { set, difference, scale, bytes }]),
  ),
);
const drawn = new Map(); // only the tiles in sight exist, by shape
let shown = [];
let picked = null;
let current = null; // the tile that the keyboard is at
let filtered = null; // the filters that `shown` is for

const colour = (group) => `hsl(${(group * 137.5) % 360} 65% ${40 + (group % 3) * 9}%)`;

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function pictured(shape, onclick, name, ...notes) {
  const button = make(
    "button",
    { className: "tile", onclick },
    make("img", { src: `data:image/webp;base64,${pictures[shape]}`, alt: "" }),
    make("span", {}, name),
    ...notes.map((note) => make("small", {}, note || "\u00a0")),
  );
  button.style.setProperty("--group", colour(groups[shape]));
  return button;
}

function tile(shape, ...notes) {
  const path = names[shape].split("/");
  const button = pictured(shape, () => go({ shape }), path.pop(), path.join("/"), ...notes);
  return Object.assign(button, { title: names[shape] });
}

function copyTile(shape) {
  const { difference, scale, bytes } = copyOf.get(shape);
  const size = bytes === null ? "" : `${Math.ceil(bytes / 1000).toLocaleString()} kB, `;
  return tile(shape, `${size}scale ${scale}`, `difference ${difference}`);
}

function layout() {
  const columns = Math.max(Math.floor(list.clientWidth / TILE_WIDTH), 1);
  const width = list.clientWidth / columns;
  return { columns, width, height: width + CAPTION_HEIGHT };
}

function drawList() {
  const { columns, width, height } = layout();
  tiles.style.height = `${Math.ceil(shown.length / columns) * height}px`;
  const first = Math.max(Math.floor(list.scrollTop / height) - 1, 0) * columns;
  const inSight = shown.slice(first, first + (Math.ceil(list.clientHeight / height) + 3) * columns);
  for (const [shape, node] of drawn) {
    if (!inSight.includes(shape)) {
      node.remove();
      drawn.delete(shape);
    }
  }
  // The list is one stop for the Tab key, however long it is.
  const stop = inSight.includes(current) ? current : inSight[first ? columns : 0];
  let next = null; // backwards, so that a screen reader follows the order on screen
  for (const [offset, shape] of [...inSight.entries()].reverse()) {
    if (!drawn.has(shape)) {
      const note = copyOf.has(shape) ? `duplicate set ${copyOf.get(shape).set + 1}` : "";
      drawn.set(shape, tiles.insertBefore(tile(shape, note), next));
    }
    next = drawn.get(shape);
    next.ariaPressed = shape === picked;
    next.tabIndex = shape === stop ? 0 : -1;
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

function drawPicked() {
  if (picked === null) return element("picked").replaceChildren();
  const row = (id, members) => make("div", { id, className: "row" }, ...members);
  const twins = (copies[copyOf.get(picked)?.set] ?? []).map(([shape]) => copyTile(shape));
  const near = neighbours[picked].map((other, at) => tile(other, `${distances[picked][at]} away`));
  element("picked").replaceChildren(
    make("h2", { tabIndex: -1 }, names[picked]),
    ...(twins.length
      ? [make("h3", {}, "Its duplicates, in one pose"), row("twins", twins)]
      : [row("itself", [tile(picked, `group ${groups[picked] + 1}`)])]),
    make("h3", {}, "Most alike"),
    row("neighbours", near),
  );
}

// All state is in the address, so Back and a reload keep it.
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const within = (text, count) => (/^\d+$/.test(text) && text < count ? Number(text) : null);

function go(changes, isStep = true) {
  const kept = Object.entries({ ...state(), ...changes }).filter(([, value]) => value !== "");
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(kept)}`);
  show();
  if ("shape" in changes) element("picked").firstChild.focus();
}

function show() {
  const { shape, filter = "", group: number, copies: onlyCopies } = state();
  const group = within(number, typical.length);
  picked = within(shape, names.length);
  if (element("filter").value !== filter) element("filter").value = filter;
  element("group").value = group ?? "";
  element("copies").checked = Boolean(onlyCopies);
  [...element("groups").children].forEach((one, at) => (one.ariaPressed = at === group));
  if (filtered !== (filtered = JSON.stringify([filter, group, onlyCopies]))) {
    const words = filter.normalize().toLowerCase().split(/\s+/);
    const byGroup = () => [...everyShape].sort((a, b) => groups[a] - groups[b]);
    shown = (onlyCopies ? [...copyOf.keys()] : byGroup()).filter(
      (one) => (group ?? groups[one]) === groups[one] && words.every((word) => folded[one].includes(word)),
    );
    element("count").value = `${shown.length.toLocaleString()} of ${names.length.toLocaleString()}`;
    drawn.clear();
    tiles.replaceChildren();
    list.scrollTop = 0;
  }
  drawPicked();
  drawList();
  drawMap();
}

function focusTile(shape) {
  const { columns, height } = layout(), top = Math.floor(shown.indexOf(shape) / columns) * height;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + height - list.clientHeight), top);
  current = shape;
  drawList();
  drawn.get(shape)?.focus();
}

function save() {
  // A spreadsheet runs a cell that starts like a formula, unless a quote comes first.
  const text = (name) => `"${name.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
  const rows = shown.map((shape) => {
    const { set, difference, scale, bytes } = copyOf.get(shape) ?? {};
    return [text(names[shape]), groups[shape] + 1, set + 1 || "", difference, scale, bytes];
  });
  const lines = ["path,group,duplicate_set,difference,scale,bytes", ...rows, ""].join("\n");
  const href = URL.createObjectURL(new Blob([lines], { type: "text/csv" }));
  make("a", { href, download: "shapes.csv" }).click();
}

const sizes = groups.reduce((counts, group) => (counts[group]++, counts), typical.map(() => 0));
element("group").append(
  make("option", { value: "" }, "All groups"),
  ...sizes.map((size, value) => make("option", { value }, `Group ${value + 1} (${size})`)),
);
element("groups").append(
  ...typical.map((shape, group) => {
    const toggle = () => go({ group: state().group === String(group) ? "" : group });
    return pictured(shape, toggle, `Group ${group + 1}`, `${sizes[group].toLocaleString()} shapes`);
  }),
);
element("filter").oninput = ({ target }) => go({ filter: target.value }, false);
element("group").oninput = ({ target }) => go({ group: target.value });
element("copies").oninput = ({ target }) => go({ copies: target.checked ? 1 : "" });
element("save").onclick = save;
list.onscroll = drawList;
list.addEventListener("focusin", ({ target }) => {
  current = [...drawn].find(([, node]) => node === target)?.[0] ?? current;
});
list.onkeydown = (event) => {
  const { columns } = layout();
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  const next = shown[shown.indexOf(current) + steps[event.key]];
  if (next === undefined || event.altKey) return;
  event.preventDefault();
  focusTile(next);
};
document.querySelector("aside").onkeydown = ({ key }) => {
  if (key === "Escape" && shown.length) focusTile(shown.includes(current) ? current : shown[0]);
};
map.onclick = ({ offsetX, offsetY }) => {
  const far = (shape) => Math.hypot(onMap(shape)[0] - offsetX, onMap(shape)[1] - offsetY);
  // Where dots overlap, one that the filters show wins.
  const shape = [...shown, ...everyShape].reduce((best, one) => (far(one) < far(best) - 1 ? one : best));
  if (far(shape) <= REACH) go({ shape });
};
onresize = () => (drawList(), drawMap());
onpopstate = show;
show();
