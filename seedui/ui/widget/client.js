// Calls to /api/v1.

/** @import { Api, CallOptions, Naming } from "./types.js" */
import { Refusal, ServerBusy } from "./errors.js";
import { identity, ROOT, storage } from "./identity.js";

/**
 * Throws a Refusal where seedui said no, and another error where trying again may help.
 * @param {string} path
 * @param {CallOptions} [options]
 */
export async function request(path, { body, token = identity.token, seconds = 20 } = {}) {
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
  const { detail, code } = await response.json();
  throw response.status < 500 && response.status !== 429 && detail
    ? new Refusal(response.status, detail, code)
    : new ServerBusy(detail);
}

/** @type {Api} */
export const api = async (route, options) => (await request(`api/v1/${route}`, options)).json();

/**
 * Whether this browser now has a person.
 * @param {object} body
 */
export async function join(body) {
  const { token } = await api("join", { body, token: null });
  if (token) identity.become(token);
  return Boolean(token);
}

/** @type {Promise<boolean> | null} */
let joiningAsGuest = null;

/** Outside a study: a token with no name. The server stores nobody until the first answer. */
export const joinAsGuest = () => (joiningAsGuest ??= join({ informal: true }).finally(() => (joiningAsGuest = null)));

/** @param {Naming} naming */
export async function giveName(naming) {
  identity.rename((await api("name", { body: naming })).token);
}

/** @param {string} secret The password, or the token of the owner's link. */
export async function signIn(secret) {
  storage.set("owner", (await api("sign-in", { body: { password: secret } })).owner_token);
}
