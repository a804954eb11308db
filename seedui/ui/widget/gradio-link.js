// What stands between Gradio's pages and the server: who is asking, and word of it when the page can't go on.

import { el } from "./dom.js";
import { identity } from "./identity.js";
import { t } from "./text.js";

const RESTARTED = 409;
const GATEWAY_FAILURES = [502, 503, 504];

/** @param {"page.restarted" | "page.lost" | null} key */
function showTrouble(key) {
  const shown = document.querySelector(".s-trouble");
  if ((shown?.getAttribute("data-key") ?? null) === key) return;
  shown?.remove();
  if (!key) return;
  const reload = el("button", { type: "button", class: "s-button", onclick: () => location.reload() }, t("page.reload"));
  const attributes = { class: "s s-banner s-row s-trouble", role: "alert", "data-key": key };
  document.body.append(el("div", attributes, el("span", {}, t(key)), key === "page.restarted" && reload));
}

/** @param {Promise<Response>} sent An event. */
async function watched(sent) {
  try {
    const response = await sent;
    if (response.status === RESTARTED) showTrouble("page.restarted");
    else showTrouble(GATEWAY_FAILURES.includes(response.status) ? "page.lost" : null);
    return response;
  } catch (error) {
    showTrouble("page.lost");
    throw error;
  }
}

/** Gradio's client has no hook for headers or failures. */
export function signGradioCalls() {
  const plainFetch = window.fetch;
  window.fetch = (input, options) => {
    const made = input instanceof Request ? input : null;
    const url = new URL(made?.url ?? String(input), location.href);
    if (url.origin !== location.origin || !url.pathname.includes("/gradio_api/")) return plainFetch(input, options);
    const headers = new Headers(options?.headers ?? made?.headers);
    const start = document.querySelector("meta[name=seedui-start]")?.getAttribute("content");
    const own = { ...identity.headers(), "x-seedui-token": identity.token ?? "", ...(start && { "x-seedui-start": start }) };
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    const sent = plainFetch(input, { ...options, headers });
    return url.pathname.endsWith("/queue/join") ? watched(sent) : sent;
  };
}

/** Hides a page that was drawn for another person, until it is drawn again. `data-for` has the end of their token. */
export function hideOthersPages() {
  const style = document.head.appendChild(el("style"));
  const update = () => {
    const mark = CSS.escape((identity.token ?? "").slice(-12));
    style.textContent = `[role=tabpanel]:has([data-for]:not([data-for=""], [data-for="${mark}"])) { visibility: hidden; }`;
  };
  identity.addEventListener("change", update);
  update();
}
