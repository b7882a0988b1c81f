// A card for each engine, the table of their work, and the summary in the header.

import { WINDOW_MS } from "./charts.js";
import { byId, element, fromTemplate, setChildren, setState, setText } from "./dom.js";
import { byteRate, counted, percent, withPrefix } from "./figures.js";
import { fabricShare, select, sumBy, total } from "./metrics.js";

const KINDS = {
  cpu: "C++ kernels",
  fpga: "overlay on the FPGA",
  sim: "RTL in Verilator, not an FPGA",
};
const TONES = { up: "good", recovering: "warning", out: "bad", unavailable: "bad" };
const ITEMS = { hash: "Messages hashed", swifft: "SWIFFT blocks", compress: "Compressed blocks" };

function facts(name, reading, details) {
  const here = ({ backend }) => backend === name;
  const threads = total(reading, "engine_threads", here);
  if (!threads) return []; // it never loaded
  const { simd, overlay } = select(reading, "build_info")[0].labels;
  const megahertz = Number((total(reading, "overlay_clock_hertz") / 1e6).toFixed(1));
  const { hash, multiply } = details?.rates ?? {};
  const speeds = [
    hash?.bytes_per_second && `hashes ${byteRate(hash.bytes_per_second)}`,
    multiply && `multiplies ${withPrefix(multiply.items_per_second)} polynomials/s`,
  ].filter(Boolean);
  const speed = speeds.length ? [name === "cpu" ? "One thread" : "While busy", speeds.join(", ")] : [];
  if (name === "cpu") {
    const memory = withPrefix(total(reading, "queue_bytes"), "B");
    return ["Kernels", `${simd}, on ${counted(threads, "thread")}`, ...speed, "Queued", memory];
  }
  const faults = [
    counted(total(reading, "backend_outages_total", here), "outage"),
    counted(total(reading, "audit_mismatches_total"), "failed audit"),
    `${counted(total(reading, "fallbacks_total"), "batch", "batches")} fell back to the CPU`,
  ];
  const build = megahertz ? `${overlay} at ${megahertz} MHz` : overlay;
  return ["Build", build, ...speed, "Faults", faults.join(", ")];
}

function newCard(name) {
  const card = Object.assign(fromTemplate("engine-template"), { id: `engine-${name}` });
  card.dataset.series = name;
  card.querySelector("h3").textContent = name;
  card.querySelector(".kind").textContent = KINDS[name];
  return card;
}

function showShare(row, share) {
  row.querySelector(".bar span").style.width = percent(share ?? 0);
  setText(row.querySelector(".busy"), share === null ? "–" : `${percent(share)} busy`);
}

function showCard(name, state, sample, details) {
  const { reading, rates } = sample;
  const card = byId(`engine-${name}`);
  card.dataset.state = state;
  setState(card.querySelector(".state"), state, TONES[state]);

  const here = ({ backend }) => backend === name;
  const threads = total(reading, "engine_threads", here);
  const [engineRow, fabricRow] = card.querySelectorAll(".share");
  const seconds = rates && threads ? total(rates, "engine_busy_seconds_total", here) : null;
  showShare(engineRow, seconds === null ? null : seconds / threads);
  setText(engineRow.firstElementChild, name === "cpu" ? "Threads" : "Driver");
  fabricRow.hidden = name !== "fpga" || !threads;
  showShare(fabricRow, fabricShare(sample));
  setChildren(card.querySelector("dl"), facts(name, reading, details), (at) => (at % 2 ? "dd" : "dt"));

  const error = card.querySelector(".error");
  error.hidden = !details?.last_error;
  if (error.hidden) return;
  // The time is worked out anew from each reading, and would flicker between two seconds.
  const time = Date.now() - 1000 * details.last_error_age_seconds;
  if (!(Math.abs(time - error.time) < 1000)) error.time = time;
  setText(error, `Last error, at ${new Date(error.time).toLocaleString()}: ${details.last_error}`);
}

function roughShare(share) {
  if (share > 0 && share < 0.01) return "under 1%";
  return share > 0.99 && share < 1 ? "over 99%" : percent(share);
}

function showWork(names, reading) {
  const row = (title, metric, wanted, format = (count) => count.toLocaleString("en")) => {
    const [sums, all] = [sumBy("backend", reading, metric, wanted), total(reading, metric, wanted)];
    const cell = (part = 0) => format(part) + (names.length > 1 ? ` (${roughShare(part / all)})` : "");
    return all ? [[title, ...names.map((name) => cell(sums[name]))]] : [];
  };
  const rows = [
    ...row("Bytes hashed", "hashed_bytes_total", undefined, (bytes) => withPrefix(bytes, "B")),
    ...Object.keys(sumBy("operation", reading, "items_total")).flatMap((name) =>
      row(ITEMS[name] ?? `Results of ${name}`, "items_total", (l) => l.operation === name),
    ),
  ];
  const table = byId("work");
  table.hidden = !rows.length;
  byId("no-work").hidden = !table.hidden;
  while (table.rows.length > rows.length + 1) table.deleteRow(-1);
  [["Work", ...names], ...rows].forEach((texts, place) => {
    const line = table.rows[place] ?? table.appendChild(element("tr", ""));
    setChildren(line, texts, (column) => (place && column ? "td" : "th"));
  });
}

/** The node may have been restarted with other engines. */
function listEngines(names) {
  const listed = [...byId("engines").children].map((card) => card.dataset.series);
  if (listed.join() === names.join()) return;
  byId("engines").replaceChildren(...names.map(newCard));
  const pin = byId("pin");
  const options = names.map((name) => new Option(name, name, false, name === pin.value));
  pin.replaceChildren(pin.options[0], ...options);
}

/** Returns the [text, tone] of whatever is wrong, the worst first. */
export function showEngines(sample, backends) {
  const { reading, nodeTime } = sample;
  const up = sumBy("backend", reading, "backend_up");
  const lastOutages = sumBy("backend", reading, "backend_last_outage_timestamp_seconds");
  const loaded = sumBy("backend", reading, "engine_threads");
  const names = Object.keys(up).sort();
  const troubles = [];
  // Wrong answers may have left before the audit caught one, so this never clears.
  if (total(reading, "audit_mismatches_total")) troubles.push(["an audit has failed", "bad"]);
  listEngines(names);
  for (const name of names) {
    const details = backends.find((entry) => entry.name === name);
    const state = details?.state ?? (up[name] ? "up" : loaded[name] ? "out" : "unavailable");
    showCard(name, state, sample, details);
    if (state !== "up") troubles.push([`${name} is ${state}`, "warning"]);
    else if (lastOutages[name] && nodeTime - 1000 * lastOutages[name] < WINDOW_MS) {
      troubles.push([`${name} failed in the last two minutes`, "warning"]);
    }
  }
  showWork(names, reading);
  return troubles;
}

export function showEnginesAsUnknown() {
  for (const card of byId("engines").children) {
    setState(card.querySelector(".state"), "unknown", "unknown");
    for (const row of card.querySelectorAll(".share")) showShare(row, null);
  }
}
