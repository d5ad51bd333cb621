// What answers, hits and incidents share: where they were said, and playing, saving and quoting them.

import { call, download } from "./api.js";
import { button, copy, fileName, fill, h, icon, own } from "./dom.js";
import { play, stop } from "./player.js";
import { clock, counted, linkTo } from "./words.js";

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
    h("a", { href: linkTo(found) }, fileName(recording.name), time),
    [speaker, recording.source, recording.date].filter(Boolean).map(own),
  );
}

export const undatedNote = (count) =>
  count > 0 && h("p.quiet", {}, `This leaves out ${counted(count, "recording")} with no date.`);

/** An empty translation is one that was withheld as doubtful. */
export function english(translation) {
  if (translation === "") return h("p.translation", {}, h("span.tag", {}, "No reliable English"));
  return translation && h("p.translation", { lang: "en" }, h("span.tag", {}, "Machine English"), " ", translation);
}

/** A passage may run across speakers, and each must be quoted for their own words. */
async function turnsOf({ recording, speaker, context, text }) {
  if (speaker || context || !text) return [];
  const { segments } = await call(`/recordings/${recording.id}/transcript`);
  const tight = (words) => words.replaceAll(" ", "");
  const [turns, wanted] = [[], text.match(/ ?[^ ]/g)];
  let place = -tight(segments.map((segment) => segment.text).join("")).indexOf(tight(text));
  for (const segment of segments) {
    const words = wanted.slice(Math.max(place, 0), Math.max((place += tight(segment.text).length), 0)).join("");
    if (turns.at(-1)?.[0] === segment.speaker) turns.at(-1)[1] += words;
    else if (words) turns.push([segment.speaker, words.trimStart()]);
  }
  return turns;
}

export function quotation(found, text, turns = []) {
  const { recording, start, speaker } = found;
  const credit = [speaker, recording.name, recording.date, start != null && clock(start)].filter(Boolean);
  const said =
    turns.length > 1 ? turns.map(([name, words]) => `${name ?? "Unknown"}: “${words}”`).join("\n") : `“${text}”`;
  return `${said}\n${credit.join(", ")}\n${location.origin}/${linkTo(found)}`;
}

export const saveAndQuote = (found, text) => [
  isPlayable(found) &&
    button(
      "Download the clip",
      () => download(`/recordings/${found.recording.id}/clip`, { query: { start: found.start, end: found.end } }),
      { picture: "download", kind: "bare" },
    ),
  button("Copy the quotation", async () => copy(quotation(found, text, await turnsOf(found))), {
    picture: "copy",
    kind: "bare",
  }),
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
