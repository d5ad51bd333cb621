// Questions and searches.

import { call, formOf, loader } from "./api.js";
import { button, empty, field, h, own, select, valuesOf } from "./dom.js";
import { microphone } from "./microphone.js";
import { english, marked, playButton, saveAndQuote, whereabouts } from "./quotations.js";
import { subjectDialogue } from "./subject.js";
import { clock, counted } from "./words.js";

const COMMON = new Set(
  "the and was were who what when where which why how did does for with that this from are has have".split(" "),
);
// Kept for the way back from a transcript, and out of the browser's history.
let last = { fields: {}, subject: null, kind: null };

export async function ask({ life }) {
  document.title = "Ask · Earmark";
  const recordings = await call("/recordings", { signal: life });
  if (!recordings.length) {
    return empty(
      "Nothing to ask yet",
      "Answers come from your own recordings. ",
      h("a", { href: "#/library" }, "Add some in the library."),
    );
  }
  const results = h("div.results", { "aria-live": "polite" });
  const load = loader(results, life);
  const words = h("input", {
    name: "words",
    dir: "auto",
    autofocus: true,
    required: true,
    maxlength: 2000,
    placeholder: "Ask a question",
    "aria-label": "Question or words to find",
  });
  const subject = subjectDialogue(last.subject, life, (name) => {
    last.subject = name;
    words.focus();
  });

  function run(kind) {
    last.fields = valuesOf(form);
    const { words: text = "", within, ...rest } = last.fields;
    const scope = { ...rest, within: within && [Number(within)] };
    last.kind = kind || "ask";
    const find = (signal) =>
      kind === "search"
        ? hits(`${last.subject ?? ""} ${text}`, scope, signal)
        : answers(text, last.subject, scope, signal);
    return load(kind === "search" ? "Searching" : "Looking for the answer", find);
  }

  async function hear(file) {
    const isHeard = await load("Listening to your question", async (signal) => {
      words.value = (await call("/hear", { body: formOf({ file, about: last.subject }), signal })).text;
    });
    if (isHeard) run("ask");
  }

  const sources = [...new Set(recordings.map((recording) => recording.source))].sort();
  const filters = h(
    "details",
    {},
    h("summary", {}, "Narrow it down"),
    h(
      "div.fields",
      {},
      field("Recording", select({ name: "within" }, [["", "All"], ...recordings.map((r) => [r.id, r.name])])),
      field("Source", select({ name: "source" }, [["", "All"], ...sources.map((name) => [name, name])])),
      field("Speaker", h("input", { name: "speaker", dir: "auto" })),
      field("From", h("input", { name: "since", type: "date" })),
      field("To", h("input", { name: "until", type: "date" })),
    ),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    run(event.submitter?.value);
  };
  const form = h(
    "form.asking",
    { autocomplete: "off", onsubmit },
    h(
      "div.query",
      {},
      words,
      microphone("Speak the question", hear, life),
      h("button.primary", {}, "Ask"),
      h("button", { value: "search" }, "Search"),
    ),
    h("div.extras", {}, subject, filters),
  );
  for (const [name, value] of Object.entries(last.fields)) form.elements[name].value = value;
  filters.open = Object.keys(last.fields).length > 1;
  if (last.kind) run(last.kind);
  const length = recordings.reduce((sum, recording) => sum + recording.duration, 0);
  const extent = `${counted(recordings.length, "recording")}${length ? ` (${clock(length)})` : ""}`;
  return h(
    "section",
    {},
    h("h1", {}, "Ask your recordings"),
    h("p.quiet", {}, `Every answer is words that were said, in ${extent}.`),
    form,
    results,
  );
}

async function answers(question, about, scope, signal, abstain = true) {
  const found = await call("/ask", { body: { question, about, abstain, ...scope }, signal });
  if (found.length)
    return h(
      "ol.cards",
      {},
      found.map((answer) => card(answer, [answer.text])),
    );
  const query = `${about ?? ""} ${question}`.replace(/["“”„«»「」]/g, " ");
  const nearest = await call("/search", { body: { query, top: 3, ...scope }, signal });
  if (!nearest.length) return empty("Nothing to read", "No recording with words fits these filters.");
  const guesses = h("div");
  const guess = () =>
    loader(guesses, signal)("Looking for the answer", (own) => answers(question, about, scope, own, false));
  return [
    h(
      "div.row.apart",
      {},
      h("p", {}, h("strong", {}, "No answer found."), " These passages come nearest."),
      abstain && button("Show the best guesses", guess),
    ),
    guesses,
    hitCards(nearest, query),
  ];
}

async function hits(query, scope, signal) {
  const found = await call("/search", { body: { query, ...scope }, signal });
  return found.length
    ? [
        !/["“«「]/.test(query) && h("p.quiet", {}, "The nearest passages, by words, sound and meaning."),
        hitCards(found, query),
      ]
    : empty(
        "Nothing found",
        /["“«「]/.test(query)
          ? "Without the quotes, near spellings count too."
          : "No recording with words fits these filters.",
      );
}

function hitCards(found, query) {
  const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(query)];
  const wanted = parts
    .filter((part) => part.isWordLike)
    .map((part) => part.segment)
    .filter((word) => !COMMON.has(word.toLowerCase()) && !/^[a-z]{1,2}$/.test(word));
  return h(
    "ol.cards",
    {},
    found.map((hit) => card(hit, [...hit.sounds_like.map(([heard]) => heard), ...wanted])),
  );
}

function card(found, phrases) {
  const quoted = found.context ?? found.text;
  const short = found.english ?? (found.text !== quoted && found.text);
  const isGuess = found.context && found.score < 0.2;
  return h(
    "li.card",
    {},
    playButton(found),
    h(
      "div.body",
      {},
      short && h("h2", { dir: "auto" }, found.english && [h("span.tag", {}, "Machine English"), " "], short),
      h(
        "blockquote",
        { dir: "auto", lang: found.recording.language },
        marked(quoted, found.context === found.text ? [] : phrases),
      ),
      english(found.translation),
      found.sounds_like.map(([heard, asked]) => h("p.quiet", {}, "“", own(heard), "” sounds like “", own(asked), "”")),
      h(
        "div.row.apart",
        {},
        whereabouts(found),
        h("div.row.tight", {}, isGuess && h("span.tag", {}, "a guess"), saveAndQuote(found, quoted)),
      ),
    ),
  );
}
