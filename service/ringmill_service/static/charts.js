// Charts of the last two minutes. Each point is the difference between two readings.

import { byId, element, fromTemplate, setText } from "./dom.js";
import { byteRate, duration, itemRate, percent } from "./figures.js";
import { fabricShare, quantile, sumBy, total } from "./metrics.js";

export const WINDOW_MS = 120_000;

// The routes that compute. "other" holds the requests that were refused before they met a route.
const WORK_ROUTE = /^\/v1\/(?!(rings|limits|backends)$)/;
const HASHES = ["hash", "swifft", "compress"];

function axisTop(largest) {
  const power = 10 ** Math.floor(Math.log10(largest));
  return power * [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= largest);
}

class Chart {
  /** `measure` turns a sample into {series: value or null}. The axis reaches at least `least`. */
  constructor(title, format, least, measure) {
    Object.assign(this, { format, least, measure, points: [], names: [] });
    this.node = Object.assign(fromTemplate("chart-template"), { hidden: true });
    this.node.querySelector("h3").textContent = title;
    byId("charts").append(this.node);
  }

  /** With no rates, the lines break. Only the series that the node now has are drawn. */
  add(time, sample) {
    const current = sample && this.measure({ ...sample, rates: sample.rates ?? sample.reading });
    this.names = current ? Object.keys(current) : this.names;
    this.points = this.points.filter((point) => time - point.time <= WINDOW_MS);
    this.points.push({ time, values: sample?.rates ? current : {} });

    const { names, node } = this;
    const all = this.points.flatMap(({ values }) => names.map((name) => values[name] ?? 0));
    const top = axisTop(Math.max(this.least, ...all));
    const [upper, middle] = node.querySelectorAll(".axis span");
    setText(upper, this.format(top));
    setText(middle, this.format(top / 2));
    node.hidden = !names.length;
    node.querySelector("g").replaceChildren(...names.map((name) => this.line(name, time, top)));
    node.querySelector(".legend").replaceChildren(...names.map((name) => this.entry(name)));
  }

  line(name, now, top) {
    const steps = this.points.map(({ time, values }, place) => {
      if (values[name] == null) return "";
      const spot = `${100 - (100 * (now - time)) / WINDOW_MS} ${100 - (100 * values[name]) / top}`;
      // A line of no length draws a dot, so that a lone point shows.
      return this.points[place - 1]?.values[name] == null ? `M${spot}h0` : `L${spot}`;
    });
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", steps.join(""));
    path.dataset.series = name;
    return path;
  }

  entry(name) {
    const value = this.points.at(-1).values[name];
    const item = element("li", `${name} `);
    item.append(element("b", value == null ? "–" : this.format(value)));
    item.dataset.series = name;
    return item;
  }
}

function polynomials({ rates }) {
  return sumBy("backend", rates, "items_total", ({ operation }) => !HASHES.includes(operation));
}

function outcomes({ rates }) {
  const rate = (wanted) => total(rates, "requests_total", wanted);
  return {
    answered: rate((l) => WORK_ROUTE.test(l.route) && l.status < 400),
    failed: rate((l) => (WORK_ROUTE.test(l.route) || l.route === "other") && l.status >= 400),
  };
}

function latencies({ rates }) {
  const isWork = ({ route }) => WORK_ROUTE.test(route);
  const buckets = Object.entries(sumBy("le", rates, "request_duration_seconds_bucket", isWork))
    .map(([bound, count]) => [bound === "+Inf" ? Infinity : Number(bound), count])
    .sort(([a], [b]) => a - b);
  return { median: quantile(0.5, buckets), "99th percentile": quantile(0.99, buckets) };
}

function fabric(sample) {
  const share = fabricShare(sample);
  return share === null ? {} : { fpga: share };
}

// A count, not a rate: an outage of a tenth of a second shows as a spike.
function outages({ reading, rises }) {
  return sumBy("backend", rises ?? reading, "backend_outages_total", (l) => l.backend !== "cpu");
}

const hashed = ({ rates }) => sumBy("backend", rates, "hashed_bytes_total");
const charts = [
  new Chart("Bytes hashed", byteRate, 10, hashed),
  new Chart("Polynomials computed", itemRate, 2, polynomials),
  new Chart("Requests", itemRate, 2, outcomes),
  new Chart("Latency", duration, 2e-4, latencies),
  new Chart("Fabric busy", percent, 1, fabric),
  new Chart("Outages", String, 2, outages),
];

/** The sample is null if the node did not answer. */
export function addToCharts(time, sample) {
  for (const chart of charts) chart.add(time, sample);
}
