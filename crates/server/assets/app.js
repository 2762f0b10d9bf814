// The pages work without this. It adds single-key shortcuts, shows a hearing turn by turn, fills in what was not ready,
// gives the server the browser's time zone, and keeps the sign-in for addresses that are typed or bookmarked.

const TURN_PAUSE_MS = 450;
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";

const PAGE_KEY = "k";
const KEPT_KEY = "memcourt-page-key";

const here = new URL(location.href);
const drawn = document.querySelector("main")?.dataset;
if (drawn?.offset) {
  shareTimeZone(drawn.offset);
  const key = here.searchParams.get(PAGE_KEY);
  if (key) localStorage.setItem(KEPT_KEY, key);
} else if (here.searchParams.has("next")) {
  resumeSignIn(new URL(here.searchParams.get("next") ?? "", here));
}

/** Goes on to a page that was asked for without its key. A key that was just tried is not tried again. @param {URL} next */
function resumeSignIn(next) {
  const key = localStorage.getItem(KEPT_KEY);
  if (!key || next.origin !== here.origin || next.searchParams.get(PAGE_KEY) === key) return;
  next.searchParams.set(PAGE_KEY, key);
  next.hash = here.hash;
  location.replace(next);
}

/** Has the page drawn again if its days were counted in another zone. @param {string} used Such as +09:00. */
function shareTimeZone(used) {
  const east = -new Date().getTimezoneOffset();
  const [hours, minutes] = [Math.trunc(Math.abs(east) / 60), Math.abs(east) % 60].map((n) => `${n}`.padStart(2, "0"));
  const offset = `${east < 0 ? "-" : "+"}${hours}:${minutes}`;
  const cookie = `memcourt-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}|${offset}`;
  const isSet = () => document.cookie.split("; ").includes(cookie);
  if (isSet()) return;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
  document.cookie = `${cookie}; Path=/; Max-Age=31536000; SameSite=Lax`;
  // Reloading the reply to a form would send the form again.
  if (isSet() && used !== offset && drawn?.method === "GET") location.reload();
}

/** A control with `data-key` answers to that key, unless the person is typing. */
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target instanceof HTMLElement && event.target.matches(TYPING)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement && control.type !== "radio") {
    control.focus();
    control.select();
    return;
  }
  control.click();
  const reason = control.closest("form")?.elements.namedItem("reason");
  if (reason instanceof HTMLInputElement) reason.focus();
});

document.addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.submitter?.hasAttribute("data-run")) {
    event.preventDefault();
    // Reloading shows how far the hearing really got.
    runHearing().catch(() => location.reload());
  } else if (event.target instanceof HTMLFormElement && event.target.method === "post") {
    event.target.setAttribute("aria-busy", "true");
  }
});

async function runHearing() {
  for (let form = controls(); form; form = controls()) {
    const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    for (const button of form.querySelectorAll("button")) button.disabled = true;
    await pause(TURN_PAUSE_MS);
    const main = await replace("main", await fetch(form.action, { method: "POST", body }));
    if (main.querySelector("[role=alert]")) return;
    main.querySelector("#latest")?.scrollIntoView({ block: "start" });
  }
}

function controls() {
  return document.querySelector("[data-run]")?.closest("form");
}

/** A link with `data-later` is followed after that many milliseconds, for the part of the page that holds it. */
async function fillInLater() {
  const link = document.querySelector("a[data-later]");
  const part = link?.closest("[id]");
  if (!(link instanceof HTMLAnchorElement) || !part) return;
  await pause(Number(link.dataset.later));
  await replace(`#${part.id}`, await fetch(link.href));
  await fillInLater();
}

// If it fails, the link is still there to be followed by hand.
fillInLater().catch(() => {});

/** Puts a part of a fetched page in place of the same part of this one. @param {string} selector @param {Response} reply */
async function replace(selector, reply) {
  const part = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector(selector);
  if (!part) throw new Error("the server did not send the page");
  document.querySelector(selector)?.replaceWith(part);
  return part;
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

for (const button of document.querySelectorAll("[data-back]")) {
  button.toggleAttribute("hidden", history.length < 2);
  button.addEventListener("click", () => history.back());
}

// A drawing that is wider than the screen opens on the card itself.
for (const graph of document.querySelectorAll(".graph")) {
  const [frame, own] = [graph.getBoundingClientRect(), graph.querySelector("[aria-current]")?.getBoundingClientRect()];
  if (own) graph.scrollLeft = own.left - frame.left - (frame.width - own.width) / 2;
}
