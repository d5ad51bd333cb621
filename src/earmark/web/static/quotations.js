// What answers, hits and incidents share: where they were said, and playing, saving and quoting them.

import { download } from "./api.js";
import { button, copy, fill, h, icon, own } from "./dom.js";
import { play, stop } from "./player.js";
import { clock, linkTo } from "./words.js";

const isPlayable = (found) => found.recording.audio && found.start != null;

export function playButton(found) {
  if (!isPlayable(found)) return null;
  const show = (isOn) => Object.assign(fill(control, icon(isOn ? "stop" : "play")), { ariaPressed: isOn });
  const control = button(
    "Play",
    async () => {
      if (control.ariaPressed === "true") return stop();
      const playing = play(found.recording, found.start, found.end, () => show(false));
      show(true);
      await playing;
    },
    { kind: "bare", class: "round" },
  );
  return show(false);
}

export function whereabouts(found) {
  const { recording, start, speaker } = found;
  const time = start == null ? "" : `, ${clock(start)}`;
  return h(
    "p.meta",
    {},
    h("a", { href: linkTo(found) }, own(recording.name), time),
    [speaker, recording.source, recording.date].filter(Boolean).map(own),
  );
}

export function quotation(found, text) {
  const { recording, start, speaker } = found;
  const credit = [speaker, recording.name, recording.date, start != null && clock(start)].filter(Boolean);
  return `“${text}”\n${credit.join(", ")}\n${location.origin}/${linkTo(found)}`;
}

export const saveAndQuote = (found, text) => [
  isPlayable(found) &&
    button(
      "Download the clip",
      () => download(`/recordings/${found.recording.id}/clip`, { query: { start: found.start, end: found.end } }),
      { picture: "download", kind: "bare" },
    ),
  button("Copy the quotation", () => copy(quotation(found, text)), { picture: "copy", kind: "bare" }),
];

/** The text, with each of these phrases marked. */
export function marked(text, phrases) {
  const patterns = phrases.filter(Boolean).map((phrase) => {
    const escaped = phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    // "Water" is not marked in "waterfall", but Chinese has no borders to go by.
    return `${/^[\p{LC}\d]/u.test(phrase) ? "(?<![\\p{LC}\\d])" : ""}${escaped}${/[\p{LC}\d]$/u.test(phrase) ? "(?![\\p{LC}\\d])" : ""}`;
  });
  if (!patterns.length) return text;
  return text
    .split(new RegExp(`(${patterns.join("|")})`, "iu"))
    .map((part, at) => (at % 2 ? h("mark", {}, part) : part));
}
