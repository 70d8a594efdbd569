// Talking to the server. Addresses are relative, so each carries the token in the page's own.

const OUT_OF_DATE = 412;

async function send(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error(
      "mildml review has stopped. Your earlier answers are saved; start it again to go on.",
    );
  }
  if (response.ok) return response.json();
  const isOutOfDate = response.status === OUT_OF_DATE;
  throw Object.assign(new Error(await response.text()), { isOutOfDate });
}

export const get = (path, parameters = {}) => send(`${path}?${new URLSearchParams(parameters)}`);

export const post = (path, body = {}) =>
  send(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
