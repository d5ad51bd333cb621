// Incidents: filtering, hearing the evidence, and confirming or dismissing.

import { call, download, loader } from "./api.js";
import { button, dialog, empty, field, fill, h, own, paged, select, valuesOf } from "./dom.js";
import { incidentMap } from "./map.js";
import { marked, playButton, saveAndQuote, undatedNote, whereabouts } from "./quotations.js";
import { remembered } from "./session.js";
import { timeline } from "./timeline.js";
import { counted, holds } from "./words.js";

const STATES = {
  "": ["Not dismissed", (verdict) => verdict !== "dismissed"],
  open: ["To check", (verdict) => !verdict],
  confirmed: ["Confirmed", (verdict) => verdict === "confirmed"],
  dismissed: ["Dismissed", (verdict) => verdict === "dismissed"],
};
const ORDERS = {
  "": ["Surest first", () => 0],
  newest: ["Newest first", (a, b) => (b.recording.date ?? "").localeCompare(a.recording.date ?? "")],
};
const labelsOf = (choices) => Object.entries(choices).map(([value, [label]]) => [value, label]);

export function incidents({ life }) {
  document.title = "Incidents · Earmark";
  const body = h("div");
  loader(body, life)("Reading the recordings", async (signal) => {
    const found = await call("/incidents", { query: { dismissed: true }, signal });
    return found.length
      ? triage(found)
      : empty(
          "No incidents",
          "Needs, damage and violence that the recordings report will be listed here, by type and place.",
        );
  });
  return h(
    "section",
    {},
    h("h1", {}, "Incidents"),
    h("p.quiet", {}, "These are leads. Listen before you rely on one."),
    body,
  );
}

async function triage(all) {
  const chosen = { place: null, period: null };
  const chooser = (kind) => (value) => {
    chosen[kind] = value;
    show();
  };
  const [map, dates] = [await incidentMap(chooser("place")), timeline(chooser("period"))];
  const [list, summary] = [h("div"), h("div.row.heading")];
  const options = (values) => [["", "All"], ...[...new Set(values)].sort().map((value) => [value, value])];
  const form = h(
    "form.fields",
    { autocomplete: "off", oninput: () => show(), onsubmit: (event) => event.preventDefault() },
    field("Place or words", h("input", { name: "words", type: "search", dir: "auto" })),
    field("Type", select({ name: "type" }, options(all.map((incident) => incident.type)))),
    field("Source", select({ name: "source" }, options(all.map((incident) => incident.recording.source)))),
    field("Status", select({ name: "state" }, labelsOf(STATES))),
    field("Order", select({ name: "order" }, labelsOf(ORDERS))),
  );
  const [last, remember] = remembered("incidents", { fields: {} });
  for (const [name, value] of Object.entries(last.fields)) form.elements[name].value = value;
  let shown;

  function overview() {
    const { words = "", type, source, state = "", order = "" } = remember({ fields: valuesOf(form) }).fields;
    const fitting = all.filter(
      (one) =>
        STATES[state][1](one.verdict) &&
        (!type || one.type === type) &&
        (!source || one.recording.source === source) &&
        (!words || holds(words, one.place, one.located_as, one.evidence)),
    );
    const isThere = (one) => !chosen.place || one.coordinates?.join() === chosen.place;
    const isThen = (one) => !chosen.period || one.recording.date?.startsWith(chosen.period);
    shown = fitting.filter((one) => isThere(one) && isThen(one)).sort(ORDERS[order][1]);
    map.show(fitting.filter(isThen), chosen.place);
    dates.show(fitting.filter(isThere), chosen.period);
    const names = { place: chosen.place && all.find(isThere).located_as, period: chosen.period };
    const chips = Object.keys(chosen)
      .filter((kind) => chosen[kind])
      .map((kind) =>
        h(
          "span.chip.on",
          {},
          own(names[kind] ?? "One place"),
          button(`Any ${kind}`, () => (chooser(kind)(null), form.elements.words.focus()), {
            picture: "close",
            kind: "bare",
          }),
        ),
      );
    const unmapped = shown.filter((one) => !one.coordinates).length;
    const undated = new Set(
      fitting.filter((one) => isThere(one) && !one.recording.date).map((one) => one.recording.id),
    );
    fill(
      summary,
      h("h2", { "aria-live": "polite" }, counted(shown.length, "incident")),
      unmapped > 0 && h("span.quiet", {}, `${unmapped} not on the map`),
      chips,
      chosen.period && undatedNote(undated.size),
      h("span.grow"),
      shown.length > 0 && button("Export", save, { picture: "download" }),
    );
  }

  function show() {
    overview();
    fill(list, shown.length ? paged(h("ol.cards"), shown, card, 50) : empty("None fits", "Try other filters."));
  }

  async function save() {
    const format = select({ autofocus: true }, [
      ["csv", "Spreadsheet (csv)"],
      ["geojson", "Map (GeoJSON)"],
      ["lorelei", "LORELEI (json)"],
    ]);
    if (await dialog(`Export ${counted(shown.length, "incident")}`, field("Format", format), "Export")) {
      await download("/incidents/report", { query: { format: format.value }, body: shown });
    }
  }

  // A judged card stays until the filters change, so that a slip can be taken back.
  function card(incident) {
    const buttons = { confirmed: ["Confirm", "check"], dismissed: ["Dismiss", "close"] };
    const controls = Object.entries(buttons).map(([verdict, [label, picture]]) =>
      button(
        label,
        async () => {
          const body = { ...incident, verdict: incident.verdict === verdict ? null : verdict };
          incident.verdict = (await call("/incidents/verdict", { method: "PUT", body })).verdict;
          showVerdict();
          overview();
        },
        { picture, value: verdict },
      ),
    );
    const { type, place, located_as: fullName, evidence, confidence, recording } = incident;
    const tag = h("span.tag");
    const element = h(
      "li.card",
      {},
      playButton(incident),
      h(
        "div.body",
        {},
        h("div.row.apart", {}, h("h3", {}, type, place && [" · ", own(fullName ?? place)]), tag),
        h("blockquote", { dir: "auto", lang: recording.language }, marked(evidence, [place])),
        whereabouts(incident),
        h("div.row", {}, controls, h("span.grow"), h("div.row.tight", {}, saveAndQuote(incident, evidence))),
      ),
    );

    function showVerdict() {
      element.dataset.verdict = incident.verdict ?? "";
      fill(tag, incident.verdict ?? `${Math.round(confidence * 100)}% sure`);
      for (const control of controls) control.ariaPressed = control.value === incident.verdict;
    }

    showVerdict();
    return element;
  }

  show();
  return [form, h("div.triage", {}, h("div.pictures", {}, map.element, dates.element), h("div", {}, summary, list))];
}
