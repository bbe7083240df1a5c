// Requests to voxel-web.

export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Has the event `doubt` when an answer suggests that the server is away or the role is another. */
export const answers = new EventTarget();

/**
 * The first words of built-in commands whose names a mod has.
 * @type {Set<string>}
 */
export const shadowed = new Set();

let endReason = "ended", ended = false;

export function goToLogin() {
  if (!ended) location.replace(`/login?${endReason}`);
  ended = true;
}

/** @param {string} path @param {RequestInit} options @returns {Promise<any>} */
async function request(path, options) {
  let status = 503, body = null;
  try {
    const response = await fetch(path, options);
    body = await response.json();
    status = response.status;
  } catch (error) {
    body = { error: "the server does not answer" };
  }
  if (status === 200) return body;
  if (status === 401) goToLogin();
  if (status === 403 || status === 503) answers.dispatchEvent(new Event("doubt"));
  throw new ApiError(status, body.message || body.error);
}

/** @param {string} path @param {AbortSignal} [signal] */
export function get(path, signal) {
  return request(path, { signal });
}

/** @param {string} path @param {object} body */
export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** @param {"demoted" | "out"} reason for the login page to tell */
export async function logOut(reason) {
  endReason = reason; // the event stream may end before the answer comes
  await post("/api/v1/logout", {});
  goToLogin();
}

/**
 * Runs a built-in command, and gives its JSON. Empty words, as of optional fields, are left out.
 * @param {(string | number)[]} words
 * @param {{world?: string}} options
 */
export function command(words, { world } = {}) {
  const prefix = shadowed.has(String(words[0])) ? ["server"] : [];
  const given = words.map(String).filter(word => word !== "");
  return post("/api/v1/command", { words: [...prefix, ...given], world });
}

/**
 * A failure as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
