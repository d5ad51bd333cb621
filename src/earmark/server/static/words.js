// Times, languages and counts as people read them.

export function clock(seconds) {
  const whole = Math.floor(seconds ?? 0);
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const holds = (query, ...texts) => plain(texts.join(" ")).includes(plain(query.trim()));

/** A message from the server, less its advice for the command line. */
export const forPage = (message) =>
  message
    .split(/(?<=\.) (?=[A-Z`])/)
    .filter((sentence, at) => !at || !/`earmark (list|speakers)|--[a-z]/.test(sentence))
    .join(" ")
    .replaceAll(/`(.*?)`/g, "“$1”");

export const linkTo = ({ recording, start, end }) =>
  `#/recordings/${recording.id}${start == null ? "" : `?t=${start}&end=${end}`}`;
