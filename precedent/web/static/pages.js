// What every page does: filters that apply as they change, the shortlist, and leaving when signed out.

import { ask, say } from "./server.js";

const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });

let [loading, shown] = [new AbortController(), location.search];

/** Replaces the page's changing parts with those of another address, and keeps the focus where it was. */
async function show(url) {
  loading.abort();
  loading = new AbortController();
  document.body.ariaBusy = "true";
  try {
    const response = await ask(url, null, { signal: loading.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement.id;
    for (const part of document.querySelectorAll("[data-swap]")) part.replaceWith(page.getElementById(part.id));
    document.getElementById(focused)?.focus({ preventScroll: true });
    history.pushState(null, "", url);
    shown = location.search;
  } finally {
    document.body.ariaBusy = "false";
  }
}

function apply(form, event) {
  event.preventDefault();
  const said = [...new FormData(form)].filter(([name, value]) => value && !(name.startsWith("w.") && value === "0"));
  show(`?${new URLSearchParams(said)}`);
}

on("change", "form[data-live]", apply);
on("submit", "form[data-live]", apply);
on("click", "a[data-live]", async (link, event) => {
  event.preventDefault();
  await show(link.href);
  document.querySelector("#answer").focus({ preventScroll: true });
  document.querySelector("#answer").scrollIntoView({ block: "start", behavior: "smooth" });
});
addEventListener("popstate", () => location.search === shown || location.reload());

on("click", "[data-shortlist]", async (button) => {
  const adding = button.ariaPressed !== "true";
  if (!adding && "noted" in button.dataset && !confirm("Remove it from the shortlist, with its note?")) return;
  const response = await ask("/shortlist", { case: button.dataset.shortlist, action: adding ? "add" : "remove" });
  button.ariaPressed = adding;
  document.querySelector("#shortlisted").textContent = (await response.json()).count || "";
});

const unsaved = new Map();

async function saveNotes() {
  for (const [id, note] of [...unsaved]) {
    await ask("/shortlist", { case: id, action: "add", note });
    if (unsaved.get(id) === note) unsaved.delete(id);
    say("Note saved.");
  }
}

let typing;
on("input", "[data-note]", (box) => {
  box.closest("article").querySelector(".note").textContent = box.value;
  unsaved.set(box.dataset.note, box.value);
  clearTimeout(typing);
  typing = setTimeout(saveNotes, 1500);
});
on("change", "[data-note]", saveNotes);
addEventListener("pagehide", saveNotes);

const printer = document.querySelector("[data-print]");
printer?.addEventListener("click", () => print());
if (printer) addEventListener("beforeprint", () => ask(printer.dataset.print, {}));

on("click", "[data-copy]", async () => {
  await navigator.clipboard.writeText(location.href);
  say("Link copied. Anyone with an account here can open it.");
});
on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());

const menu = document.querySelector(".menu");
addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));

// A patient must not stay on an unattended screen.
const stillSignedIn = () => document.hidden || ask("/session");
setInterval(stillSignedIn, 60_000);
document.addEventListener("visibilitychange", stillSignedIn);
