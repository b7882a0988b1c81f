// The box that hashes a text or files. Each gets a row, and they are sent one at a time.

import { byId, fromTemplate, setText } from "./dom.js";
import { counted, duration } from "./figures.js";
import { authorization, keyReady, refused } from "./key.js";

/** fetch cannot report an upload's progress. Resolves when the request ends, however it does. */
function upload(url, body, headers, progress, signal) {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.responseType = "json";
  // A file's own type may be multipart, which the service refuses.
  request.setRequestHeader("Content-Type", "application/octet-stream");
  for (const header of Object.entries(headers)) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / (total || 1));
  signal.addEventListener("abort", () => request.abort());
  request.send(body);
  return new Promise((resolve) => (request.onloadend = () => resolve(request)));
}

// navigator.clipboard does not exist over plain HTTP, which is how a board is reached.
function copy(digest, button) {
  getSelection().selectAllChildren(digest);
  setText(button, document.execCommand("copy") ? "Copied" : "Press Ctrl-C");
  setTimeout(() => setText(button, "Copy"), 2000);
}

class Row {
  constructor(name, body, url) {
    const node = fromTemplate("digest-template");
    Object.assign(this, { node, body, url, cancelling: new AbortController() });
    this.part(".about").textContent = `${name} · ${counted(body.size, "byte")}`;
    this.part(".copy").onclick = ({ target }) => copy(this.part("code"), target);
    this.part(".cancel").onclick = () => {
      this.cancelling.abort();
      this.finish("Cancelled.");
    };
  }

  part(selector) {
    return this.node.querySelector(selector);
  }

  finish(error = "") {
    this.node.classList.add("finished");
    this.part("progress").hidden = this.part(".cancel").hidden = true;
    this.part(".copy").hidden = Boolean(error);
    setText(this.part(".error"), error);
  }

  async send() {
    const { signal } = this.cancelling;
    const note = (text) => signal.aborted || setText(this.part(".error"), text);
    await keyReady(() => note("This is waiting for a key. Enter one at the top of the page."));
    if (signal.aborted) return;
    note("");
    const headers = authorization();
    const request = await upload(this.url, this.body, headers, this.part("progress"), signal);
    if (request.status === 401) {
      refused(headers);
      await this.send();
    } else if (request.status === 200) {
      this.showDigest(request);
    } else if (request.status) {
      this.finish(request.response?.detail ?? `The reply had status ${request.status}.`);
    } else if (!signal.aborted) {
      this.finish("The node did not answer, or this is a folder or a file that cannot be read.");
    }
  }

  showDigest(request) {
    const { algorithm, digest, salt } = request.response;
    const [, milliseconds] = request.getResponseHeader("Server-Timing").match(/total;dur=(.*)/);
    const engine = request.getResponseHeader("Ringmill-Backend");
    const salted = this.url.searchParams.has("salt") ? ` with salt ${salt}` : "";
    this.part("code").textContent = digest;
    this.part(".about").append(` · ${algorithm}${salted} · ${engine}, ${duration(milliseconds / 1000)}`);
    this.finish();
  }
}

/** Takes [name, blob] pairs, and hashes them with the options as they now stand. */
async function hashAll(messages) {
  const url = new URL(`v1/hash/${byId("algorithm").value}`, location.href);
  const options = { backend: byId("pin").value, salt: byId("salt").value.trim() };
  url.search = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
  const rows = messages.map(([name, body]) => new Row(name, body, url));
  byId("digests").prepend(...rows.map((row) => row.node));
  byId("clear").hidden = false;
  rows[0]?.node.scrollIntoView({ block: "nearest" });
  for (const row of rows) await row.send();
}

const hashFiles = (files) => hashAll([...files].map((file) => [file.name, file]));

byId("hash-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("message").value;
  const start = [...text.slice(0, 80)].slice(0, 40).join("");
  hashAll([[JSON.stringify(start) + (start === text ? "" : "…"), new Blob([text])]]);
});
byId("choose").addEventListener("click", () => byId("files").click());
byId("files").addEventListener("change", ({ target }) => {
  hashFiles(target.files);
  target.value = ""; // or choosing the same file again would not be a change
});
byId("clear").addEventListener("click", ({ target }) => {
  for (const row of document.querySelectorAll("#digests .finished")) row.remove();
  target.hidden = !byId("digests").children.length;
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") hashFiles(event.dataTransfer.files);
  });
}
