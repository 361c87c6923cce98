// Sending a scan's files, with progress.

import { headers, sentence, signInAgain } from "./server.js";

const [zone, working, stage, outcome] = ["drop", "working", "stage", "outcome"].map((id) => document.getElementById(id));
const bar = working.querySelector("progress");
const megabytes = (bytes) => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;

function fail(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice alarm", role: "alert" });
  notice.textContent = sentence(message);
  outcome.replaceChildren(notice);
}

/** Each of `files` is a path and a file. */
function send(files) {
  if (!files.length || !working.hidden) return;
  const size = files.reduce((sum, [, file]) => sum + file.size + 300, 0);
  const { mostBytes, mostFiles } = zone.dataset;
  if (size > mostBytes) return fail(`that is ${megabytes(size)}, and the limit is ${megabytes(mostBytes)}`);
  if (files.length > mostFiles) return fail(`that is over ${mostFiles} files; choose one study`);

  const form = new FormData();
  for (const [path, file] of files) form.append("scan", file, path);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.upload.onprogress = ({ loaded, total }) => {
    Object.assign(bar, { max: total, value: loaded });
    stage.textContent = `Sending: ${megabytes(loaded)} of ${megabytes(total)}`;
  };
  request.upload.onload = () => {
    bar.removeAttribute("value");
    stage.textContent = "Measuring. This takes a few seconds.";
  };
  request.onloadend = () => {
    const { url, html, error } = request.response ?? {};
    working.hidden = true;
    if (request.status === 401) signInAgain();
    else if (url) location.assign(url);
    else if (html) outcome.innerHTML = html;
    else fail(error ?? "the upload did not get through; try again");
    outcome.scrollIntoView({ block: "nearest" });
  };
  outcome.replaceChildren();
  working.hidden = false;
  request.open("POST", location.pathname);
  for (const header of Object.entries(headers)) request.setRequestHeader(...header);
  request.send(form);
}

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((...settle) => entry.file(...settle))]];
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    found.push(...(await Promise.all(batch.map(walk))).flat());
  }
  return found;
}

zone.addEventListener("change", ({ target }) => {
  send([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  target.value = "";
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? walk(entry) : [[file.name, file]];
  });
  send((await Promise.all(found)).flat());
});
