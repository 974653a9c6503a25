// Draws every figure of a page from its embedded JSON. To add a kind of figure, add an entry to
// `renderers` and a `serialize_figure` overload to figures.cpp.
"use strict";

// The Okabe-Ito palette, which is colorblind-safe.
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"];
// Three colors from Paul Tol's palette, for plots with more series.
palette.push("#882255", "#999933", "#332288");
const markerShapes = ["circle", "rect", "triangle", "rectRot"];

function formatNumber(value) {
  const rounded = Number(value.toPrecision(6));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

// Returns ticks for a log axis over [min, max], with fewer per decade as the range grows.
function computeLogTicks(min, max) {
  const decades = Math.log10(max / min);
  const steps = decades > 3 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power++) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return ticks.filter((tick) => tick >= min && tick <= max);
}

// Returns ticks at multiples of a step of 1, 2 or 5 times a power of ten. Chart.js would start its
// ticks at the axis limit, which can be any number.
function computeLinearTicks(min, max, maxIntervalCount) {
  const decade = 10 ** Math.floor(Math.log10((max - min) / maxIntervalCount));
  const step = [1, 2, 5, 10]
    .map((size) => size * decade)
    .find((size) => max - min <= maxIntervalCount * size);
  const first = Math.ceil(min / step - 1e-9);
  const count = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

function computeTicks(axis, { min, max, maxWidth, id }) {
  if (axis.ticks.length) {
    return axis.ticks.filter((tick) => tick >= min && tick <= max);
  }
  const maxIntervalCount = id === "x" && maxWidth < 500 ? 5 : 8;
  const ticks = axis.log ? computeLogTicks(min, max) : [];
  return ticks.length > 1 ? ticks : computeLinearTicks(min, max, maxIntervalCount);
}

function createScale(axis, margin) {
  const label = axis.unit ? `${axis.label} (${axis.unit})` : axis.label;
  const title = [label, axis.log && "log scale"].filter(Boolean).join(", ");
  return {
    type: axis.log ? "logarithmic" : "linear",
    bounds: "data",
    min: axis.min ?? undefined,
    max: axis.max ?? undefined,
    title: { display: title !== "", text: title },
    grid: { color: "#e9ecf1" },
    ticks: { callback: formatNumber, maxRotation: 0 },
    afterDataLimits(chartScale) {
      const [transform, invert] = axis.log ? [Math.log, Math.exp] : [Number, Number];
      const padding = margin * (transform(chartScale.max) - transform(chartScale.min));
      chartScale.min = axis.min ?? invert(transform(chartScale.min) - padding);
      chartScale.max = axis.max ?? invert(transform(chartScale.max) + padding);
    },
    afterBuildTicks(chartScale) {
      chartScale.ticks = computeTicks(axis, chartScale).map((value) => ({ value }));
    },
  };
}

// Returns one Chart.js dataset for `series`, and two more for the edges of its band, if any.
function createDatasets(series, index, plot) {
  const toPlottable = (value, axis) => (value === null || (axis.log && value <= 0) ? NaN : value);
  const toPoints = (ys) =>
    series.x.map((x, i) => ({ x: toPlottable(x, plot.x), y: toPlottable(ys[i], plot.y) }));
  const color = palette[series.color % palette.length];
  const markers = series.stroke.endsWith("markers");
  const curve = {
    series: index,
    label: series.name,
    data: toPoints(series.y),
    // A dense line is translucent, so that the lines behind it stay visible.
    borderColor: series.x.length > 2048 ? color + "a0" : color,
    backgroundColor: color,
    borderWidth: series.x.length > 500 ? 1.5 : 2,
    borderJoinStyle: "bevel",
    borderDash: series.stroke === "dashed" ? [6, 4] : [],
    showLine: series.stroke !== "markers",
    pointRadius: markers ? (series.stroke === "markers" ? 2 : 3.5) : 0,
    pointStyle: markers ? markerShapes[series.color % markerShapes.length] : "line",
  };
  const createEdge = (ys, fill) => ({
    series: index,
    band: true,
    data: toPoints(ys),
    backgroundColor: color + "30",
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    showLine: true,
    fill,
  });
  return series.low.length
    ? [curve, createEdge(series.low, false), createEdge(series.high, "-1")]
    : [curve];
}

function createMarksPlugin(positions) {
  return {
    id: "marks",
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.strokeStyle = "#9aa3b1";
      ctx.setLineDash([2, 3]);
      ctx.beginPath();
      for (const position of positions.filter((x) => x >= scales.x.min && x <= scales.x.max)) {
        ctx.moveTo(scales.x.getPixelForValue(position), chartArea.top);
        ctx.lineTo(scales.x.getPixelForValue(position), chartArea.bottom);
      }
      ctx.stroke();
      ctx.restore();
    },
  };
}

function createLegend(plot) {
  return {
    display: plot.series.some((series) => series.name),
    position: "bottom",
    labels: {
      usePointStyle: true,
      boxHeight: 8,
      padding: 14,
      filter: (item) => Boolean(item.text),
      generateLabels: (chart) =>
        Chart.defaults.plugins.legend.labels.generateLabels(chart).map((item) => ({
          ...item,
          lineWidth: 2,
          lineDash: chart.data.datasets[item.datasetIndex].borderDash,
        })),
    },
    onClick(_event, item, { chart }) {
      const datasets = chart.data.datasets;
      datasets.forEach((dataset, i) => {
        if (dataset.series === datasets[item.datasetIndex].series) {
          chart.setDatasetVisibility(i, item.hidden);
        }
      });
      chart.update();
    },
  };
}

function createChart(drawing, datasets, plugin, options) {
  return new Chart(addElement(drawing, "canvas"), {
    type: "scatter",
    data: { datasets },
    plugins: [plugin],
    options: {
      animation: false,
      maintainAspectRatio: false,
      devicePixelRatio: Math.max(2, window.devicePixelRatio),
      ...options,
    },
  });
}

function drawPlot(drawing, plot) {
  const tooltip = {
    filter: (item) => !item.dataset.band,
    callbacks: {
      label: ({ dataset, parsed }) =>
        `${dataset.label} (${formatNumber(parsed.x)}, ${formatNumber(parsed.y)})`,
    },
  };
  drawing.style.height = plot.height ? `${plot.height}px` : "";
  const datasets = plot.series.flatMap((series, index) => createDatasets(series, index, plot));
  const chart = createChart(drawing, datasets, createMarksPlugin(plot.x_marks), {
    interaction: { mode: "nearest", intersect: false },
    scales: { x: createScale(plot.x, 0.02), y: createScale(plot.y, 0.05) },
    plugins: { legend: createLegend(plot), tooltip },
  });
  enableZoom(chart, plot);
}

function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Returns the [red, green, blue] color of each of a heatmap's 255 levels.
function createColormap({ low, high }) {
  const [blue, white, red] = [[5, 90, 165], [255, 255, 255], [200, 70, 0]];
  const sequential = [[12, 10, 48], [62, 74, 137], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
  const stops = low < 0 ? [blue, white, red] : sequential;
  return Array.from({ length: 255 }, (_, level) => {
    const value = low + ((high - low) * level) / 254;
    const position =
      low < 0 ? 1 + value / Math.max(-low, high) : (level / 254) * (stops.length - 1);
    const stop = Math.min(Math.floor(position), stops.length - 2);
    return stops[stop].map((from, i) => from + (stops[stop + 1][i] - from) * (position - stop));
  });
}

// Returns the slider shared by all animations in `row`, creating it on first use.
function getOrCreateSlider(row, frames) {
  if (row.nextElementSibling?.className !== "player") {
    const player = addElement(row, "div", { className: "player" });
    row.after(player);
    const button = addElement(player, "button", { textContent: "Play" });
    const slider = addElement(player, "input", { type: "range", max: frames - 1, value: 0 });
    const counter = addElement(player, "span", { textContent: `1 / ${frames}` });
    slider.ariaLabel = "Frame";
    slider.oninput = () => (counter.textContent = `${slider.valueAsNumber + 1} / ${frames}`);
    const advanceFrame = () => {
      slider.value = (slider.valueAsNumber + 1) % frames;
      slider.dispatchEvent(new Event("input"));
    };
    let timer = 0;
    button.onclick = () => {
      timer = timer ? clearInterval(timer) : setInterval(advanceFrame, 60);
      button.textContent = timer ? "Pause" : "Play";
    };
  }
  return row.nextElementSibling.querySelector("input");
}

function drawHeatmap(drawing, map) {
  const { rows, columns, tile } = map;
  const cellSize = Math.ceil(768 / Math.max(rows, columns));
  const colors = createColormap(map).map((color) => `rgb(${color.map(Math.round)})`);
  drawing.className = "heatmap";
  addElement(drawing, "span", { className: "rows", textContent: map.yLabel });
  const canvas = addElement(drawing, "canvas", {
    width: columns * cellSize,
    height: rows * cellSize,
  });
  addElement(drawing, "span", { textContent: map.xLabel });
  const colorBar = addElement(drawing, "span");
  colorBar.append(formatNumber(map.low));
  addElement(colorBar, "i").style.background = `linear-gradient(to right, ${colors})`;
  colorBar.append(formatNumber(map.high));

  const context = canvas.getContext("2d");
  const drawFrame = (frame) => {
    const first = (frame % map.frames) * rows * columns;
    for (let i = 0; i < rows * columns; i++) {
      context.fillStyle = colors[map.levels[first + i]];
      const [x, y] = [(i % columns) * cellSize, Math.floor(i / columns) * cellSize];
      context.fillRect(x, y, cellSize, cellSize);
    }
    context.fillStyle = "#fff";
    for (let index = tile; tile > 0 && index < Math.max(rows, columns); index += tile) {
      context.fillRect(index * cellSize - 1, 0, 2, canvas.height);
      context.fillRect(0, index * cellSize - 1, canvas.width, 2);
    }
    const [row, column] = map.marker.slice(2 * frame);
    Object.assign(context, { strokeStyle: "#ff4d4d", lineWidth: 7 }).beginPath();
    context.arc((column + 0.5) * cellSize, (row + 0.5) * cellSize, 15, 0, 2 * Math.PI);
    context.stroke();
  };
  drawFrame(0);
  if (map.frames > 1) {
    const slider = getOrCreateSlider(drawing.closest(".figures"), map.frames);
    slider.addEventListener("input", () => drawFrame(slider.valueAsNumber));
  }
}

const renderers = {
  plot: drawPlot,
  heatmap: drawHeatmap,
  scaledHeatmap: drawScaledHeatmap,
  diagram: drawDiagram,
};

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 14;
Chart.defaults.color = "#3d4757";
for (const figure of document.querySelectorAll("figure")) {
  const data = JSON.parse(figure.querySelector("script").textContent);
  renderers[data.kind](figure.querySelector(".drawing"), data);
  figure.dataset.drawn = "yes";
}
