// Zoom, pan and search for a graph that the server drew. Without this file its links and focus form still work.

const graph = document.querySelector("svg.network");
const view = graph.viewBox.baseVal;
const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
const NARROWEST_VIEW = 240;
const DRAG_PIXELS = 4;

function show({ x, y, width, height }) {
  Object.assign(view, { x, y, width, height });
  graph.classList.toggle("zoomed", width < whole.width || height < whole.height);
}

// From the window's pixels to the drawing's units.
function pointOf({ x, y }) {
  return new DOMPoint(x, y).matrixTransform(graph.getScreenCTM().inverse());
}

function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const scale = Math.max(1 / factor, NARROWEST_VIEW / Math.max(view.width, view.height));
  if (view.width * scale >= whole.width && view.height * scale >= whole.height) return show(whole);
  show({
    x: about.x + (view.x - about.x) * scale,
    y: about.y + (view.y - about.y) * scale,
    width: view.width * scale,
    height: view.height * scale,
  });
}

// Centre on some nodes, magnified no further than their natural size.
function frame(nodes) {
  const corners = nodes.flatMap((node) => {
    const { left, top, right, bottom } = node.getBoundingClientRect();
    return [pointOf({ x: left, y: top }), pointOf({ x: right, y: bottom })];
  });
  const span = (start, size, least) => {
    const low = Math.min(...corners.map((corner) => corner[start]));
    const high = Math.max(...corners.map((corner) => corner[start]));
    const length = Math.max(high - low + 80, least);
    return { [start]: (low + high - length) / 2, [size]: length };
  };
  show({ ...span("x", "width", graph.clientWidth), ...span("y", "height", graph.clientHeight) });
}

const controls = document.querySelector(".zoom");
controls.hidden = false;
graph.classList.add("movable");
for (const button of controls.children) {
  button.addEventListener("click", () => (button.value ? zoom(Number(button.value)) : show(whole)));
}

// A plain wheel scrolls the page until the reader has zoomed in. A pinch on a touchpad arrives with ctrlKey.
graph.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey && !graph.classList.contains("zoomed")) return;
  event.preventDefault();
  zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), pointOf(event));
}, { passive: false });

let grip = null;
graph.addEventListener("dragstart", (event) => event.preventDefault());
graph.addEventListener("pointerdown", (event) => (grip = { point: pointOf(event), x: event.x, y: event.y }));
graph.addEventListener("pointermove", (event) => {
  if (!grip || !event.buttons || !event.isPrimary) return;
  const dragging = graph.hasPointerCapture(event.pointerId);
  if (!dragging && Math.hypot(event.x - grip.x, event.y - grip.y) < DRAG_PIXELS) return;
  // Capturing also keeps the end of a drag from counting as a click on a link.
  graph.setPointerCapture(event.pointerId);
  const point = pointOf(event);
  view.x += grip.point.x - point.x;
  view.y += grip.point.y - point.y;
});
addEventListener("pointerup", () => (grip = null));

graph.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  view.x += (step[0] * view.width) / 10;
  view.y += (step[1] * view.height) / 10;
});

const nodes = [...graph.querySelectorAll(".node")];
const edges = [...graph.querySelectorAll(".edge")];

document.querySelector("input[name=focus]")?.addEventListener("input", ({ target }) => {
  const text = target.value.trim().toLowerCase();
  const found = nodes.filter((node) => text && node.dataset.name.toLowerCase().includes(text));
  const names = new Set(found.map((node) => node.dataset.name));
  const links = edges.filter(({ dataset }) => names.has(dataset.from) || names.has(dataset.to));
  const near = new Set(links.flatMap(({ dataset }) => [dataset.from, dataset.to]));
  for (const edge of edges) edge.classList.toggle("near", links.includes(edge));
  for (const node of nodes) {
    node.classList.toggle("found", names.has(node.dataset.name));
    node.classList.toggle("near", near.has(node.dataset.name));
  }
  graph.classList.toggle("filtered", Boolean(text));
  if (found.length) frame(found);
  else show(whole);
});

function markChosenEdge() {
  for (const edge of edges) edge.classList.toggle("chosen", edge.getAttribute("href") === location.hash);
}
addEventListener("hashchange", markChosenEdge);
markChosenEdge();
