// Layered graph layout: assigns boxes to columns so that most arrows point to the right.
"use strict";

const spacing = { column: 56, row: 22, margin: 14, loop: 44, box: 52, lane: 8 };
const characterWidth = 8.2;

function truncateText(text, maxLength) {
  const characters = [...text];
  return characters.length > maxLength ? characters.slice(0, maxLength - 1).join("") + "…" : text;
}

// Returns `boxes` in topological order, ignoring the arrows that close a cycle.
function sortTopologically(boxes, arrows) {
  const order = [];
  const visited = new Set();
  const visit = (box) => {
    if (!visited.has(box)) {
      visited.add(box);
      arrows.filter(({ from }) => from === box).forEach(({ to }) => visit(to));
      order.unshift(box);
    }
  };
  boxes.filter((box) => !arrows.some(({ from, to }) => to === box && from !== box)).forEach(visit);
  boxes.forEach(visit);
  return order;
}

// Assigns each box a `column`, and each arrow a left-to-right `route`: its two boxes and a lane
// (dummy node) in each column between them. Returns the boxes and lanes of each column.
function assignColumns(boxes, arrows) {
  const order = sortTopologically(boxes, arrows);
  const links = arrows.filter(({ from, to }) => from !== to);
  for (const arrow of links) {
    arrow.isBackEdge = order.indexOf(arrow.from) > order.indexOf(arrow.to);
    arrow.route = arrow.isBackEdge ? [arrow.to, arrow.from] : [arrow.from, arrow.to];
  }
  const getAdjacentColumns = (box, end) =>
    links.filter(({ route }) => route[end] === box).map(({ route }) => route[1 - end].column);
  for (const box of order) {
    box.column = Math.max(-1, ...getAdjacentColumns(box, 1)) + 1;
  }
  const sources = order.filter((box) => box.column === 0 && getAdjacentColumns(box, 0).length);
  for (const source of sources) {
    source.column = Math.min(...getAdjacentColumns(source, 0)) - 1;
  }
  const lanes = links.flatMap(({ route }) => {
    const crossedLanes = Array.from({ length: route[1].column - route[0].column - 1 }, (_, i) => ({
      column: route[0].column + i + 1,
      width: 0,
      height: spacing.lane,
    }));
    route.splice(1, 0, ...crossedLanes);
    return crossedLanes;
  });
  const columns = [];
  for (const item of [...boxes, ...lanes]) {
    item.neighbors = [];
    (columns[item.column] ??= []).push(item);
  }
  for (const { route } of links) {
    route.slice(1).forEach((item, i) => {
      item.neighbors.push(route[i]);
      route[i].neighbors.push(item);
    });
  }
  return columns;
}

// Iteratively moves each item toward the mean y of its neighbors, without overlap in a column.
function assignYCoordinates(columns) {
  const computeMean = (items, key) =>
    items.reduce((sum, item) => sum + item[key], 0) / items.length;
  columns.forEach((column) => column.forEach((item, row) => (item.y = row)));
  for (let iteration = 0; iteration < 24; iteration++) {
    for (const column of iteration % 2 ? [...columns].reverse() : columns) {
      for (const item of column) {
        item.targetY = item.neighbors.length ? computeMean(item.neighbors, "y") : item.y;
      }
      column.sort((a, b) => a.targetY - b.targetY);
      let minTop = -Infinity;
      for (const item of column) {
        item.y = Math.max(item.targetY, minTop + item.height / 2 + (item.topMargin ?? 0));
        minTop = item.y + item.height / 2 + (item.width ? spacing.row : spacing.lane);
      }
      const meanOffset = computeMean(column, "y") - computeMean(column, "targetY");
      column.forEach((item) => (item.y -= meanOffset));
    }
  }
}

// Returns the total width. An arrow's label is drawn in the first gap that the arrow crosses.
function assignXCoordinates(columns, arrows) {
  let right = 0;
  columns.forEach((column, index) => {
    const labels = arrows.filter(({ route }) => route?.[1].column === index);
    const maxLabelLength = Math.max(0, ...labels.map(({ label }) => label.length));
    const gap = index ? Math.max(spacing.column, 7 * maxLabelLength + 28) : 0;
    const width = Math.max(...column.map((item) => item.width));
    for (const item of column) {
      Object.assign(item, { x: right + gap + width / 2, halfWidth: (item.width || width) / 2 });
    }
    right += gap + width;
  });
  return right;
}

function addSvgElement(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text;
  return element;
}

// Returns an arrow's SVG path `d` and label position (`x`, `y`). `parallelIndex` counts earlier
// arrows with the same endpoints, and offsets this arrow to avoid overlap.
function computeArrowPath({ from: box, route, isBackEdge, parallelIndex }) {
  if (!route) {
    const top = box.y - box.height / 2;
    const [radius, loopHeight] = [18 + 10 * parallelIndex, 34 + 32 * parallelIndex];
    const curve = `c16,${-loopHeight} ${-2 * radius - 16},${-loopHeight} ${-2 * radius},0`;
    const d = `M${box.x + radius},${top} ${curve}`;
    return { d, x: box.x, y: top - 0.75 * loopHeight - 5 };
  }
  const shift = isBackEdge ? 13 + 10 * parallelIndex : -20 * parallelIndex;
  const segments = route.slice(1).map((to, i) => {
    const [x0, x1] = [route[i].x + route[i].halfWidth, to.x - to.halfWidth];
    const [y0, y1] = [route[i], to].map((item) => item.y + (item.width ? shift : 0));
    const middleX = (x0 + x1) / 2;
    const d = `${x0},${y0} C${middleX},${y0} ${middleX},${y1} ${x1},${y1}`;
    return { d, x: middleX, y: (y0 + y1) / 2 };
  });
  const d = "M" + segments.map((segment) => segment.d).join(" L");
  return { d, x: segments[0].x, y: segments[0].y + (isBackEdge ? 16 : -7) };
}

function drawBox(svg, { name, detail, role, x, y, width, height }) {
  const group = addSvgElement(svg, "g", { class: role });
  addSvgElement(group, "title", {}, `${name}\n${detail}`);
  const rx = role === "ensemble" ? height / 2 : 6;
  addSvgElement(group, "rect", { x: x - width / 2, y: y - height / 2, width, height, rx });
  addSvgElement(group, "text", { x, y: y - 3, class: "name" }, truncateText(name, 26));
  addSvgElement(group, "text", { x, y: y + 15 }, truncateText(detail, 30));
}

function drawDiagram(drawing, { boxes, arrows }) {
  for (const box of boxes) {
    const length = Math.max(Math.min(box.name.length, 26), 0.8 * Math.min(box.detail.length, 30));
    Object.assign(box, { width: 32 + characterWidth * length, height: spacing.box, topMargin: 0 });
  }
  for (const arrow of arrows) {
    const [from, to] = [boxes[arrow.from], boxes[arrow.to]];
    const parallelIndex = arrows.filter((other) => other.from === from && other.to === to).length;
    Object.assign(arrow, { from, to, parallelIndex, label: truncateText(arrow.label, 20) });
    from.topMargin = from === to ? spacing.loop + 24 * parallelIndex : from.topMargin;
  }
  const columns = assignColumns(boxes, arrows);
  assignYCoordinates(columns);
  const { margin } = spacing;
  const width = assignXCoordinates(columns, arrows) + 2 * margin;
  const top = Math.min(
    ...columns.map(([item]) => item.y - item.height / 2 - (item.topMargin ?? 0)),
  );
  const lastItems = columns.map((column) => column.at(-1));
  const height = Math.max(...lastItems.map((item) => item.y + item.height / 2)) - top + 2 * margin;

  drawing.classList.add("diagram");
  const viewBox = `${-margin} ${top - margin} ${width} ${height}`;
  const svg = addSvgElement(drawing, "svg", { viewBox });
  svg.style.cssText = `min-width: ${0.55 * width}px; max-width: ${1.1 * width}px`;
  const size = { markerWidth: 7, markerHeight: 6, refX: 6.5, refY: 3 };
  const head = addSvgElement(svg, "marker", { id: "head", orient: "auto-start-reverse", ...size });
  addSvgElement(head, "polygon", { points: "0,0 7,3 0,6" });
  for (const arrow of arrows) {
    const end = arrow.isBackEdge ? "marker-start" : "marker-end";
    const kind = arrow.dashed ? "dashed" : "solid";
    addSvgElement(svg, "path", { d: computeArrowPath(arrow).d, class: kind, [end]: "url(#head)" });
  }
  boxes.forEach((box) => drawBox(svg, box));
  for (const arrow of arrows.filter(({ label }) => label)) {
    const { x, y } = computeArrowPath(arrow);
    addSvgElement(svg, "text", { x, y, class: "label" }, arrow.label);
  }
}
