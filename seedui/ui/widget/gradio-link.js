// What stands between Gradio's pages and the server: who is asking, and word of it when the page can't go on.
// Gradio must never see a connection fail, as it then reloads the page and loses all that is typed.

import { el } from "./dom.js";
import { identity } from "./identity.js";
import { t } from "./text.js";
import { pause } from "./time.js";

const RESTARTED = 409;
const GATEWAY_FAILURES = [502, 503, 504];
const RETRY_SECONDS = 2;
const NOTICE_SECONDS = 8;

/** @typedef {"page.restarted" | "page.lost" | "page.unreachable"} Trouble */

/** @param {Trouble} key */
const noticeOf = (key) => document.querySelector(`.s-trouble[data-key="${key}"]`);

/** @param {Trouble} key */
function showTrouble(key) {
  if (noticeOf(key)) return;
  document.querySelector(".s-trouble")?.remove();
  const reload = el("button", { type: "button", class: "s-button", onclick: () => location.reload() }, t("page.reload"));
  const attributes = { class: "s s-banner s-row s-trouble", role: "alert", "data-key": key };
  document.body.append(el("div", attributes, el("span", {}, t(key)), key === "page.restarted" && reload));
}

/**
 * What is sent while the server is away waits for it.
 * @param {() => Promise<Response>} send
 */
async function untilTaken(send) {
  for (;;) {
    const response = await send().catch((error) => (error.name === "AbortError" ? Promise.reject(error) : null));
    if (response && !GATEWAY_FAILURES.includes(response.status)) {
      noticeOf("page.lost")?.remove();
      if (response.status === RESTARTED) showTrouble("page.restarted");
      return response;
    }
    showTrouble("page.lost");
    await pause(RETRY_SECONDS);
  }
}

/**
 * The messages of Gradio's stream of results, each whole, and always with a last one that closes it.
 * The server drops the results of a stream that is cut, so the events that wait for them end in a plain error.
 * @param {ReadableStream<BufferSource>} body
 */
async function* messagesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let text; (text = (await reader.read().catch(() => null))?.value); ) {
    const messages = (unfinished + text).split("\n\n");
    unfinished = messages.pop() ?? "";
    // The server's own error may tell of a lost session, at which Gradio reloads too.
    if (messages.some((each) => each.includes('"msg":"unexpected_error"'))) break;
    yield* messages;
    if (messages.some((each) => each.includes('"msg":"close_stream"'))) return;
  }
  showTrouble("page.unreachable");
  pause(NOTICE_SECONDS).then(() => noticeOf("page.unreachable")?.remove());
  yield* ['data: {"msg":"unexpected_error"}', 'data: {"msg":"close_stream"}'];
}

/** @param {Response} response */
function neverCut(response) {
  if (!response.ok || !response.body) return response;
  const messages = messagesOf(response.body);
  /** @param {ReadableStreamDefaultController} stream */
  const pull = async (stream) => {
    const { done, value } = await messages.next();
    if (done) stream.close();
    else stream.enqueue(new TextEncoder().encode(`${value}\n\n`));
  };
  return new Response(new ReadableStream({ pull }), response);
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
    const send = () => plainFetch(input, { ...options, headers });
    if (url.pathname.endsWith("/queue/join")) return untilTaken(send);
    return url.pathname.endsWith("/queue/data") ? untilTaken(send).then(neverCut) : send();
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
