// The status page. It reads /metrics every two seconds, and shows the node's state.

import { addToCharts } from "./charts.js";
import { byId, setState, setText } from "./dom.js";
import { showEngines, showEnginesAsUnknown } from "./engines.js";
import "./hashing.js";
import { get, readBackends, setKeyRequired } from "./key.js";
import { parseMetrics, perSecond, risesBetween, select, total } from "./metrics.js";

const POLL_MS = 2000;

let previous = null;
let lastAnswer = null;

async function refresh() {
  const reply = await get("metrics");
  if (!reply.ok) throw new Error(`/metrics gave ${reply.status}`);
  const time = performance.now();
  const reading = parseMetrics(await reply.text());
  setKeyRequired(total(reading, "keys_required") > 0);
  const [ready, backends] = await Promise.all([get("readyz"), readBackends()]);
  const rises = previous && risesBetween(previous.reading, reading);
  const rates = rises && perSecond(rises, (time - previous.time) / 1000);
  previous = { reading, rises, rates, time };
  lastAnswer = new Date();

  const { version } = select(reading, "build_info")[0].labels;
  setText(byId("version"), `${version} on ${location.host}`);
  addToCharts(time, previous);
  const troubles = showEngines(previous, backends);
  if (!ready.ok) troubles.push(["draining", "warning"]);
  const text = troubles.map(([trouble]) => trouble).join("; ");
  setState(byId("node-state"), text || "ready", troubles[0]?.[1] ?? "good");
}

function showSilence() {
  previous = null;
  addToCharts(performance.now(), null);
  showEnginesAsUnknown();
  setState(byId("node-state"), "not answering", "bad");
  const since = lastAnswer ? ` The figures below are from ${lastAnswer.toLocaleTimeString()}.` : "";
  setText(byId("silence"), `The service has stopped, or cannot be reached.${since}`);
}

async function poll() {
  if (document.hidden) {
    previous = null; // a forgotten tab should cost a board nothing
  } else {
    await refresh().catch(showSilence);
    byId("silence").hidden = previous !== null;
    document.body.classList.toggle("stale", previous === null);
  }
  setTimeout(poll, POLL_MS);
}

poll();
