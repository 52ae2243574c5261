// Makes a report's charts zoomable. The data are the paths that svg_plot.py wrote.
"use strict";
{
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const BOX = 1000;
  const NARROWEST_S = 0.03;
  const LEAST_DRAG_PX = 4;

  // A path's stretches without a gap, as lists of [seconds, value].
  function stretches(path, quantum) {
    return path.getAttribute("d").split("M").slice(1).map((part) => {
      const numbers = part.split(/[ l]/).map(Number);
      const points = [];
      for (let at = 0, x = 0, y = 0; at < numbers.length; at += 2) {
        x += numbers[at];
        y += numbers[at + 1];
        points.push([x / 1000, -y * quantum]);
      }
      return points;
    });
  }

  // The points within a span, and the nearest ones beyond it.
  function within(points, [from, to]) {
    return points.filter((point, at) => {
      const times = [point[0], (points[at - 1] || point)[0], (points[at + 1] || point)[0]];
      return Math.max(...times) >= from && Math.min(...times) <= to;
    });
  }

  function valueAt(line, time) {
    const points = line.stretches.find((one) => one[0][0] <= time && time <= one.at(-1)[0]);
    if (!points) return NaN;
    return points.reduce((a, b) => (Math.abs(b[0] - time) < Math.abs(a[0] - time) ? b : a))[1];
  }

  const text = (value) => String(+value.toPrecision(10)).replace("-", "−");
  const percent = (value, [low, high]) => (100 * (value - low)) / (high - low);

  function drawTicks(axis, limits, most, side) {
    const range = limits[1] - limits[0];
    const decade = 10 ** Math.floor(Math.log10(range / most));
    const step = decade * [1, 2, 5, 10].find((one) => range / (one * decade) <= most * 1.001);
    axis.replaceChildren();
    for (let count = Math.ceil(limits[0] / step); count * step <= limits[1]; count++) {
      const tick = axis.appendChild(document.createElement("span"));
      tick.style[side] = `${percent(count * step, limits)}%`;
      tick.textContent = text(count * step);
    }
  }

  function readPlot(figure) {
    const quantum = Number(figure.dataset.quantum);
    const lines = all(figure, ".data path").map((path) => ({
      path,
      key: figure.querySelector(`.key[data-line="${path.dataset.line}"]`),
      isBand: path.classList.contains("band"),
      stretches: stretches(path, quantum),
    }));
    const marks = all(figure, ".marks path").map((path) => ({
      path,
      times: path.getAttribute("d").match(/(?<=M)-?\d+/g).map((ms) => ms / 1000),
    }));
    const digits = Math.max(0, Math.round(-Math.log10(quantum)) - 1);
    return { figure, lines, marks, digits, limits: figure.dataset.limits.split(" ").map(Number) };
  }

  // The vertical axis follows what is in view, unless the plot has a threshold to compare with.
  function fittedLimits(plot, shown, isWhole) {
    if (plot.figure.querySelector(".threshold")) return plot.limits;
    if (isWhole && shown.length === plot.lines.length) return plot.limits;
    const values = shown.flatMap((line) => line.inView.flat().map((point) => point[1]));
    if (!values.length) return plot.limits;
    const low = values.reduce((a, b) => Math.min(a, b));
    const high = values.reduce((a, b) => Math.max(a, b));
    const margin = Math.max(0.08 * (high - low), 0.01 * (plot.limits[1] - plot.limits[0]));
    return [low - margin, high + margin];
  }

  function drawPlot(plot, span, isWhole) {
    for (const line of plot.lines) {
      const isOn = line.key.getAttribute("aria-pressed") === "true";
      line.inView = isOn ? line.stretches.map((one) => within(one, span)) : [];
    }
    const limits = fittedLimits(plot, plot.lines.filter((line) => line.inView.length), isWhole);
    const x = (time) => ((BOX / 100) * percent(time, span)).toFixed(2);
    const y = (value) => (BOX - (BOX / 100) * percent(value, limits)).toFixed(1);
    for (const line of plot.lines) {
      const parts = line.inView.filter((one) => one.length);
      const moves = parts.map((one) => `M${one.map(([t, value]) => `${x(t)} ${y(value)}`).join(" ")}`);
      line.path.setAttribute("d", moves.join(""));
    }
    for (const mark of plot.marks) {
      const times = mark.times.filter((time) => span[0] <= time && time <= span[1]);
      mark.path.setAttribute("d", times.map((time) => `M${x(time)} 0v${BOX}`).join(""));
    }
    for (const svg of all(plot.figure, ".area svg")) svg.setAttribute("viewBox", `0 0 ${BOX} ${BOX}`);
    drawTicks(plot.figure.querySelector(".y"), limits, 5, "bottom");
    drawTicks(plot.figure.querySelector(".x"), span, 10, "left");
  }

  function enliven(chart) {
    const whole = chart.dataset.span.split(" ").map(Number);
    const plots = all(chart, ".plot").map(readPlot);
    let span = whole;

    function show([from, to]) {
      const width = Math.min(Math.max(to - from, NARROWEST_S), whole[1] - whole[0]);
      const start = Math.max(Math.min((from + to - width) / 2, whole[1] - width), whole[0]);
      const isWhole = width >= whole[1] - whole[0];
      span = isWhole ? whole : [start, start + width];
      chart.dataset.shown = span.join(" ");
      for (const plot of plots) drawPlot(plot, span, isWhole);
    }

    function point(time) {
      chart.classList.toggle("pointed", time !== null);
      chart.style.setProperty("--pointer", `${percent(time, span)}%`);
      for (const plot of plots) {
        plot.figure.querySelector(".now").textContent = time === null ? "" : `${time.toFixed(2)} s`;
        for (const line of plot.lines.filter((one) => !one.isBand)) {
          const value = time === null ? NaN : valueAt(line, time);
          line.key.querySelector("output").textContent =
            Number.isNaN(value) ? "" : value.toFixed(plot.digits).replace(/^-(?=[0.]*$)/, "");
        }
      }
    }

    function select(from, to) {
      chart.style.setProperty("--from", `${percent(Math.min(from, to), span)}%`);
      chart.style.setProperty("--to", `${percent(Math.max(from, to), span)}%`);
    }

    for (const area of all(chart, ".area")) {
      let drag = null;
      const timeAt = (event) => {
        const box = area.getBoundingClientRect();
        const share = Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
        return span[0] + share * (span[1] - span[0]);
      };
      const endDrag = () => {
        drag = null;
        select(span[0], span[0]);
      };
      area.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        drag = { time: timeAt(event), x: event.clientX, pans: event.shiftKey };
        area.setPointerCapture(event.pointerId);
      });
      area.addEventListener("pointermove", (event) => {
        if (drag?.pans) show(span.map((end) => end + drag.time - timeAt(event)));
        else if (drag) select(drag.time, timeAt(event));
        point(timeAt(event));
      });
      area.addEventListener("pointerup", (event) => {
        if (drag && !drag.pans && Math.abs(event.clientX - drag.x) >= LEAST_DRAG_PX) {
          show([drag.time, timeAt(event)].sort((a, b) => a - b));
        }
        endDrag();
        point(timeAt(event));
      });
      area.addEventListener("pointercancel", endDrag);
      area.addEventListener("pointerleave", () => point(null));
      area.addEventListener("dblclick", () => show(whole));
    }
    for (const key of all(chart, ".key")) {
      key.addEventListener("click", () => {
        key.setAttribute("aria-pressed", key.getAttribute("aria-pressed") !== "true");
        show(span);
      });
    }
    for (const button of all(chart, "[data-zoom]")) {
      button.addEventListener("click", () => {
        const [middle, half] = [(span[0] + span[1]) / 2, ((span[1] - span[0]) / 2) * button.dataset.zoom];
        show([middle - half, middle + half]);
      });
    }
    // A part's buttons, and the times in its table of events, steer the chart of its whole run.
    const part = chart.closest("article");
    for (const button of all(chart.matches(".whole") ? part : chart, "[data-show]")) {
      if (![chart, null].includes(button.closest(".chart"))) continue;
      button.addEventListener("click", () => {
        show(button.dataset.show.split(" ").map(Number));
        if (!chart.contains(button)) chart.scrollIntoView();
      });
    }
  }

  document.documentElement.classList.add("scripted");
  all(document, ".chart").forEach(enliven);
}
