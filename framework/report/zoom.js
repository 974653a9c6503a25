// Dragging zooms a chart along x, and also along y if the drag is tall enough. A double click
// resets the zoom.
"use strict";

const minDragPixels = { x: 6, y: 30 };

// Enables drag-to-zoom on `chart`, whose scales read their limits from `axes.x` and `axes.y`.
function enableZoom(chart, axes) {
  const { canvas } = chart;
  const initialAxes = structuredClone({ x: axes.x, y: axes.y });
  const band = canvas.parentNode.appendChild(document.createElement("div"));
  band.className = "band";
  let start = null;

  const getPointerPosition = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  // Returns the drag's [min, max] in pixels along axis `id`, or null if below `minDragPixels`.
  const getDragRange = (event, id) => {
    const { left, right, top, bottom } = chart.chartArea;
    const [first, last] = id === "x" ? [left, right] : [top, bottom];
    const end = Math.min(Math.max(getPointerPosition(event)[id], first), last);
    const range = [Math.min(start[id], end), Math.max(start[id], end)];
    return range[1] - range[0] < minDragPixels[id] ? null : range;
  };

  canvas.addEventListener("mousedown", (event) => {
    const { x, y } = getPointerPosition(event);
    const { left, right, top, bottom } = chart.chartArea;
    if (event.button === 0 && x >= left && x <= right && y >= top && y <= bottom) {
      start = { x, y };
      event.preventDefault();
    }
  });
  window.addEventListener("mousemove", (event) => {
    if (start) {
      const [left, right] = getDragRange(event, "x") ?? [start.x, start.x];
      const { chartArea } = chart;
      const [top, bottom] = getDragRange(event, "y") ?? [chartArea.top, chartArea.bottom];
      band.style.cssText = `left: ${left}px; width: ${right - left}px;
                            top: ${top}px; height: ${bottom - top}px`;
    }
  });
  window.addEventListener("mouseup", (event) => {
    if (start && getDragRange(event, "x")) {
      for (const id of ["x", "y"].filter((id) => getDragRange(event, id))) {
        const scale = chart.scales[id];
        const values = getDragRange(event, id).map((pixel) => scale.getValueForPixel(pixel));
        const [min, max] = [Math.min(...values), Math.max(...values)];
        if (max - min > 1e-5 * Math.abs(max)) {
          Object.assign(axes[id], { min, max });
        }
      }
      chart.update();
    }
    start = null;
    band.style.cssText = "";
  });
  canvas.addEventListener("dblclick", () => {
    Object.assign(axes.x, initialAxes.x);
    Object.assign(axes.y, initialAxes.y);
    chart.update();
  });
}
