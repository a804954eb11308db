// Who this browser is, and its calls to /api/v1. No cookies: Safari drops them in a Space's iframe.

const identity = {
  // The owner's informal answers and an annotator's link do not share a token.
  slot: IN_STUDY ? "study-token" : "token",
  token: null,
  get browser() {
    if (!kept.get("browser")) kept.set("browser", crypto.getRandomValues(new Uint32Array(3)).join("-"));
    return kept.get("browser");
  },
  get link() {
    return `${ROOT}?t=${this.token}`;
  },
  become(token) {
    this.token = token;
    if (token) kept.set(this.slot, token);
    else kept.remove(this.slot);
    // With no storage, only the address can carry a person over a reload.
    const url = new URL(location.href);
    if (token && !kept.lasting) url.searchParams.set("t", token);
    else if (url.searchParams.get("t") !== token) url.searchParams.delete("t");
    history.replaceState(history.state, "", url);
    dispatchEvent(new Event("seedui:identity"));
  },
  headers() {
    const owner = kept.get("owner");
    return { "x-seedui-browser": this.browser, ...(owner && { "x-seedui-owner": owner }) };
  },
};
identity.token = kept.get(identity.slot);
if (new URLSearchParams(location.search).get("t")) identity.become(new URLSearchParams(location.search).get("t"));

class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// Throws a Refusal where seedui said no, and another error where trying again may help.
async function request(path, { body, token = identity.token, seconds = 20 } = {}) {
  const response = await fetch(new URL(path, ROOT), {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: {
      ...identity.headers(),
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": "application/json" }),
    },
    signal: AbortSignal.timeout?.(seconds * 1000),
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON, so it throws here and counts as a lost connection.
  const { detail } = await response.json();
  throw response.status < 500 && response.status !== 429 && detail
    ? new Refusal(response.status, detail)
    : Object.assign(new Error(detail), { fromServer: true });
}

const api = async (route, options) => (await request(`api/v1/${route}`, options)).json();

const explain = (error) =>
  error instanceof Refusal || error.fromServer ? error.message : "The server can't be reached. Try again.";
