// A heatmap with scales is a Chart.js chart without datasets; a plug-in draws its cells.
"use strict";

function createSpikeColormap() {
  const getShade = (level) => [195, 201, 211].map((channel) => channel - (180 * level) / 254);
  return Array.from({ length: 255 }, (_, level) => (level ? getShade(level) : [255, 255, 255]));
}

function createImage(width, height, getColor) {
  const pixels = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) {
    pixels.data.set(getColor(i % width, Math.floor(i / width)), 4 * i);
    pixels.data[4 * i + 3] = 255;
  }
  const image = Object.assign(document.createElement("canvas"), { width, height });
  image.getContext("2d").putImageData(pixels, 0, 0);
  return image;
}

// Returns an image of the cells. Of the `columnsPerPixel` values that map to one pixel, it shows
// the one with the maximum magnitude.
function createCellImage({ levels, rows, columns, low, high }, colors, columnsPerPixel) {
  const zeroLevel = (254 * -low) / (high - low);
  return createImage(Math.ceil(columns / columnsPerPixel), rows, (x, y) => {
    let peak = levels[y * columns + x * columnsPerPixel];
    const endColumn = Math.min((x + 1) * columnsPerPixel, columns);
    for (let column = x * columnsPerPixel + 1; column < endColumn; column++) {
      const level = levels[y * columns + column];
      peak = Math.abs(level - zeroLevel) > Math.abs(peak - zeroLevel) ? level : peak;
    }
    return colors[peak];
  });
}

function createCellsPlugin(map) {
  const { x, y, value, spikes } = structuredClone(map.scales);
  const colors = spikes ? createSpikeColormap() : createColormap(map);
  const colorBar = createImage(1, colors.length, (_, row) => colors.at(-1 - row));
  const images = new Map();
  return {
    id: "cells",
    afterDraw({ ctx, chartArea: area, scales, currentDevicePixelRatio }) {
      const [left, right] = [x.min, x.max].map((edge) => scales.x.getPixelForValue(edge));
      const [top, bottom] = [y.min, y.max].map((edge) => scales.y.getPixelForValue(edge));
      const pixelCount = Math.max((right - left) * currentDevicePixelRatio, 1);
      const columnsPerPixel = Math.ceil(map.columns / pixelCount);
      if (!images.has(columnsPerPixel)) {
        images.set(columnsPerPixel, createCellImage(map, colors, columnsPerPixel));
      }
      ctx.save();
      ctx.imageSmoothingEnabled = false;
      ctx.strokeStyle = "#c3c9d3";
      if (value.label) {
        ctx.drawImage(colorBar, area.right + 10, area.top, 12, area.height);
        ctx.strokeRect(area.right + 10, area.top, 12, area.height);
      }
      ctx.beginPath();
      ctx.rect(area.left, area.top, area.width, area.height);
      ctx.stroke();
      ctx.clip();
      ctx.drawImage(images.get(columnsPerPixel), left, top, right - left, bottom - top);
      ctx.restore();
    },
  };
}

// Returns the scale options of `axis`. An axis that starts at -0.5 shows cell indices, so only
// integer ticks are labeled.
function createCellScale(axis) {
  const scaleOptions = createScale(axis, 0);
  if (axis.min === -0.5) {
    scaleOptions.ticks.callback = (tick) => (Number.isInteger(tick) ? String(tick) : null);
  }
  return scaleOptions;
}

function drawScaledHeatmap(drawing, map) {
  const { x, y, value } = map.scales;
  const scales = {
    x: createCellScale(x),
    y: { ...createCellScale(y), reverse: true },
    value: {
      ...createScale(value, 0),
      axis: "y",
      position: "right",
      display: value.label !== "",
      grid: { display: false, drawBorder: false },
    },
  };
  scales.value.ticks.padding = 20;
  drawing.style.height = "320px";
  const options = { scales, events: [], plugins: { legend: { display: false } } };
  enableZoom(createChart(drawing, [], createCellsPlugin(map), options), map.scales);
}
