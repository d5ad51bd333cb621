// What the browser keeps: the key with which the page calls the server, and each tab's last query.

import { field, h, handler } from "./dom.js";

// It is no cookie, because browsers send cookies to every port of a computer. Storage belongs to one port.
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

/** Values that last as long as the tab, and a function that changes them. In an address they would enter the history. */
export function remembered(name, defaults) {
  const values = { ...defaults, ...JSON.parse(sessionStorage.getItem(name)) };
  const remember = (changes) => {
    sessionStorage.setItem(name, JSON.stringify(Object.assign(values, changes)));
    return values;
  };
  return [values, remember];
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
