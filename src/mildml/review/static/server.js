// Talking to the server. Addresses are relative, so each carries the token in the page's own.

async function send(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error(
      "mildml review has stopped. Your earlier answers are saved; start it again to go on.",
    );
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path, parameters = {}) => send(`${path}?${new URLSearchParams(parameters)}`);

export const post = (path, body = {}) =>
  send(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
