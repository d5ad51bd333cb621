// Correcting a line, and naming a speaker, in place.

import { call } from "./api.js";
import { button, field, fill, h, handler, toast } from "./dom.js";
import { clock } from "./words.js";

const LONGEST_NAME = 5;

function form(selector, submit, cancel, ...children) {
  const onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && event.target.matches("textarea")) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  };
  return h(selector, { autocomplete: "off", onsubmit: handler(submit), onkeydown }, children);
}

export function editLine(recording, lines, number, speakersChanged) {
  const [segment, row] = [lines.segments[number], lines.row(number)];
  const path = `/recordings/${recording.id}/segments/${number}`;
  const text = h(
    "textarea",
    { dir: "auto", lang: segment.language, rows: 2, "aria-label": "Text of this line" },
    segment.text,
  );
  const speaker = h("input", { dir: "auto", value: segment.speaker, maxlength: 200, list: "speakers" });

  function close(changed = lines.segments[number]) {
    lines.segments[number] = changed;
    lines.draw(number);
    lines.focus(number);
    if (changed.speaker === segment.speaker) return;
    if (lines.row(number + 1) && !lines.row(number + 1).querySelector("form")) lines.draw(number + 1);
    speakersChanged();
  }

  async function save() {
    const named = speaker.value === (segment.speaker ?? "") ? null : speaker.value;
    const body = { text: text.value, speaker: named, was: lines.segments[number].text };
    const changed = await call(path, { method: "PATCH", body }).catch(async (error) => {
      // The user has now been shown the other change, so a second try may go through.
      if (error.status === 409)
        lines.segments[number] = (await call(`/recordings/${recording.id}/transcript`)).segments[number];
      throw error;
    });
    close(changed);
    const name = newName(segment, changed);
    if (name) row.append(offer(name, () => close()));
  }

  const restore = async () => close(await call(`${path}/restore`, { method: "POST" }));
  lines.focus(number);
  fill(
    row,
    h("span.time", {}, segment.start !== null && clock(segment.start)),
    form(
      "form.editor",
      save,
      () => close(),
      text,
      segment.original !== null &&
        h("p.quiet", {}, "The original: ", h("bdi", {}, segment.original || "not understood")),
      h(
        "div.row",
        {},
        field("Speaker of this line", speaker),
        h("span.grow"),
        lines.actions.play &&
          segment.start !== null &&
          button("Listen", () => lines.actions.play(segment.start, segment.end), { picture: "play" }),
        segment.original !== null && button("Restore the original", restore),
        button("Cancel", () => close()),
        h("button.primary", {}, "Save"),
      ),
    ),
  );
  text.focus();
  row.scrollIntoView({ block: "nearest" });
}

/** Capitalised words around one that is new, or the new words in a script with no capitals. */
function newName(before, after) {
  const bare = (word) => word.replace(/^\P{L}+|(['’]s)?[^\p{L}\p{M}]*$/gu, "");
  const old = new Set(before.words.map(([word]) => bare(word).toLowerCase()));
  const words = after.words.map(([word]) => word);
  const isNew = (word) => bare(word) && !old.has(bare(word).toLowerCase());
  const fits = (word = "") => /^\p{Lu}/u.test(bare(word)) || (isNew(word) && !/\p{LC}/u.test(word));
  const endsPhrase = (word) => /[^\p{L}\p{M}]$/u.test(word);
  let first = words.findIndex((word) => isNew(word) && fits(word));
  let last = first;
  if (first < 0) return null;
  while (first > 1 && fits(words[first - 1]) && !endsPhrase(words[first - 1])) first--;
  while (fits(words[last + 1]) && !endsPhrase(words[last])) last++;
  const run = words.slice(first, last + 1);
  return run.length <= LONGEST_NAME && bare(after.text.includes(run.join(" ")) ? run.join(" ") : run.join(""));
}

function offer(name, done) {
  const input = h("input", { dir: "auto", value: name, required: true, maxlength: 200 });
  const remember = async () => {
    await call("/name-list", { body: { names: [input.value] } });
    toast("New recordings will be heard with this name in mind");
    done();
  };
  return form(
    "form.offer.row",
    remember,
    done,
    field("Listen for this name in new recordings?", input),
    h("button", {}, "Add to the name list"),
    button("No", done),
  );
}

/** The form takes the place of `element` until it is done. */
export function renameSpeaker(recording, speaker, suggestion, element, renamed) {
  const input = h("input", {
    dir: "auto",
    value: suggestion ?? speaker,
    required: true,
    maxlength: 200,
    list: "speakers",
    "aria-label": `Name for ${speaker}`,
  });
  const close = () => {
    editor.replaceWith(element);
    element.focus();
  };
  const save = async () => {
    await call(`/recordings/${recording.id}/speakers`, { method: "PATCH", body: { [speaker]: input.value } });
    await renamed();
  };
  const editor = form(
    "form.rename.row",
    save,
    close,
    input,
    h("button.primary", {}, "Rename"),
    button("Cancel", close),
  );
  element.replaceWith(editor);
  input.focus();
  input.select();
}
