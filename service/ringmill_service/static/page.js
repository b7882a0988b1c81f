// The status page. It reads /metrics every two seconds, and shows the node's state.

import { addToCharts } from "./charts.js";
import { byId, setState, setText } from "./dom.js";
import { showEngines, showEnginesAsUnknown } from "./engines.js";
import "./hashing.js";
import { get, readBackends, setKeyRequired } from "./key.js";
import { parseMetrics, perSecond, risesBetween, select, total } from "./metrics.js";

const POLL_MS = 2000;
const LATE_MS = 3000; // a frozen node keeps its connections open

let previous = null;
let lastAnswer = null;

async function read() {
  const reply = await get("metrics");
  if (!reply.ok) throw new Error(`/metrics gave ${reply.status}`);
  const time = performance.now();
  const nodeTime = Date.parse(reply.headers.get("Date")); // a board's clock may be unset
  const reading = parseMetrics(await reply.text());
  setKeyRequired(total(reading, "keys_required") > 0);
  const [ready, backends] = await Promise.all([get("readyz"), readBackends()]);
  return { reading, time, nodeTime, ready, backends };
}

function show({ reading, time, nodeTime, ready, backends }) {
  const rises = previous && risesBetween(previous.reading, reading);
  const rates = rises && perSecond(rises, (time - previous.time) / 1000);
  previous = { reading, rises, rates, time, nodeTime };
  lastAnswer = new Date();
  markAsStale(false);

  const { version } = select(reading, "build_info")[0].labels;
  setText(byId("version"), `${version} on ${location.host}`);
  addToCharts(time, previous);
  const troubles = showEngines(previous, backends);
  if (!ready.ok) troubles.push(["draining", "warning"]);
  const text = troubles.map(([trouble]) => trouble).join("; ");
  setState(byId("node-state"), text || "ready", troubles[0]?.[1] ?? "good");
}

function markAsStale(stale) {
  byId("silence").hidden = !stale;
  document.body.classList.toggle("stale", stale);
}

function showSilence() {
  previous = null;
  markAsStale(true);
  addToCharts(performance.now(), null);
  showEnginesAsUnknown();
  setState(byId("node-state"), "not answering", "bad");
  const since = lastAnswer ? ` The figures below are from ${lastAnswer.toLocaleTimeString()}.` : "";
  setText(byId("silence"), `The service has stopped, or cannot be reached.${since}`);
}

async function poll() {
  try {
    if (document.hidden) {
      previous = null; // a forgotten tab should cost a board nothing
      return;
    }
    const late = setTimeout(showSilence, LATE_MS);
    await read()
      .finally(() => clearTimeout(late))
      .then(show, showSilence);
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

poll();
