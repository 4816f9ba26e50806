// Calls to cardref's HTTP API.

/** Resolves to the JSON answer, or throws an Error whose message is fit to show. */
export async function api(method, path, body) {
  const options = { method };
  if (body instanceof Blob) options.body = body;
  else if (body !== undefined) {
    options.body = JSON.stringify(body);
    options.headers = { "content-type": "application/json" };
  }
  const response = await fetch(path, options).catch(() => {
    throw new Error("cardref is not answering. Is it still running?");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw refusal(response.status, answer);
  return answer;
}

/** Makes each call of `ask` wait for the one before, so that an old answer never replaces a newer one. */
export function inTurn(ask) {
  let last = Promise.resolve();
  return (...args) => {
    const mine = last.then(() => ask(...args));
    last = mine.catch(() => {});
    return mine;
  };
}

/** The server marks commands with backticks, for a terminal. */
export function refusal(status, answer) {
  return new Error(answer?.detail?.replace(/`([^`]*)`/g, "“$1”") ?? `cardref answered ${status}.`);
}

export function socketUrl(path) {
  return `${location.origin.replace(/^http/, "ws")}${path}`;
}

/** The token has become a cookie by now, so take it out of sight, in case this screen is shared. */
export function hideToken() {
  const url = new URL(location);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}
