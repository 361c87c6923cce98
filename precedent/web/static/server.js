// Talking to the server, and to the user.

export const headers = {
  Accept: "application/json",
  "X-CSRFToken": document.querySelector("meta[name=csrf]").content,
};

const toast = document.querySelector("#toast");
let fading;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export function say(text) {
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), 6000);
}

export function signInAgain() {
  location.replace(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
}

class Refusal extends Error {}

/** GETs, or POSTs a form. What goes wrong is thrown, in the server's words. */
export async function ask(url, form, options = {}) {
  const sent = form ? { method: "POST", body: new URLSearchParams(form), keepalive: true } : {};
  const response = await fetch(url, { headers, ...sent, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Refusal("The server cannot be reached.");
  });
  if (response.status === 401) signInAgain();
  if (!response.ok) throw new Refusal(sentence((await response.json()).error));
  return response;
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) say(event.reason.message);
  if (event.reason instanceof Refusal || event.reason.name === "AbortError") event.preventDefault();
});
say(toast.textContent);
