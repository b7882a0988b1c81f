// The API key, which lasts as long as the tab. While the node needs one and the page has none,
// nothing is asked of /v1, because the node would count that as a failed request.

import { byId, setText } from "./dom.js";

const KEY_ITEM = "ringmill-key";
const TIMEOUT_MS = 8000;

let key = sessionStorage.getItem(KEY_ITEM);
let required = false;
let mistaken = false;
const waiting = [];

const isLockedOut = () => required && !key;

export const authorization = () => (key ? { Authorization: `Bearer ${key}` } : {});

export function get(path, headers = {}) {
  return fetch(path, { headers, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
}

function update() {
  const note = mistaken
    ? "This node does not know that key."
    : "Hashing and the engines' details need a key.";
  setText(byId("key-note"), isLockedOut() ? note : "");
  byId("key-note").classList.toggle("error", mistaken);
  byId("key-form").hidden = !isLockedOut();
  byId("key-forget").hidden = !key;
  if (!isLockedOut()) for (const resume of waiting.splice(0)) resume();
}

function setKey(value, wasMistaken = false) {
  [key, mistaken] = [value, wasMistaken];
  if (key) sessionStorage.setItem(KEY_ITEM, key);
  else sessionStorage.removeItem(KEY_ITEM);
  update();
}

export function setKeyRequired(value) {
  required = value;
  update();
}

/** The node has refused a request that bore these headers. */
export function refused(headers) {
  required = true;
  if (headers.Authorization === authorization().Authorization) setKey(null, key !== null);
}

/** Resolves once a request can be sent. `onWait` is called if that is not at once. */
export function keyReady(onWait) {
  if (!isLockedOut()) return Promise.resolve();
  onWait();
  return new Promise((resolve) => waiting.push(resolve));
}

export async function readBackends() {
  if (isLockedOut()) return [];
  const headers = authorization();
  const reply = await get("v1/backends", headers);
  if (reply.status === 401) refused(headers);
  return reply.ok ? (await reply.json()).backends : [];
}

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = byId("key").value.trim();
  byId("key").value = "";
  if (!/^[!-~]+$/.test(typed)) return setKey(null, true); // a header could not carry it
  setKey(typed);
  readBackends().catch(() => {}); // the next poll reports a node that does not answer
});
byId("key-forget").addEventListener("click", () => setKey(null));
