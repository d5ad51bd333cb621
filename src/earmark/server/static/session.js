// The key with which the page calls the server. It is no cookie, because browsers send cookies to
// every port of a computer. Storage belongs to one port, and all its tabs share it.

import { field, h, handler } from "./dom.js";

const STORED_AS = "earmark-key";

export const key = () => localStorage.getItem(STORED_AS) ?? "";

/** Trade the token for the key. Resolves to whether the token was right. */
async function signIn(token) {
  // A header cannot hold other letters, and so no token has them.
  if (!/^[!-~]+$/.test(token)) return false;
  const reply = await fetch("/api/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
  if (reply.ok) localStorage.setItem(STORED_AS, (await reply.json()).key);
  return reply.ok;
}

export async function useLink() {
  const token = new URLSearchParams(location.search).get("token");
  if (token === null) return;
  history.replaceState(null, "", `/${location.hash}`);
  await signIn(token.trim());
}

export function locked(opened) {
  document.title = "Earmark is locked";
  const token = h("input", { type: "password", autocomplete: "off", autofocus: true, required: true });
  const onsubmit = handler(async () => {
    if (!(await signIn(token.value.trim()))) throw new Error("That is not the token. Copy the latest one.");
    opened();
  });
  return h(
    "section.locked",
    {},
    h("h1", {}, "Earmark is locked"),
    h("p", {}, "Open the link that “earmark serve” printed when it last started, or paste its token here."),
    h("form.row", { onsubmit }, field("Token", token), h("button.primary", {}, "Open")),
  );
}
