// Incidents by the date of their recording: a bar for each day, month or year.

import { button, fill, h } from "./dom.js";
import { counted } from "./words.js";

const MOST_BARS = 62;

/** Every period from the first date to the last, as the beginning of an ISO date. */
function periods(dates) {
  const [first, last] = [dates[0], dates.at(-1)];
  for (const [length, unit] of [
    [10, "Date"],
    [7, "Month"],
    [4, "FullYear"],
  ]) {
    // A recording may be dated to only a year or a month.
    if (dates.some((date) => date.length < length)) continue;
    const found = [];
    for (
      const day = new Date(first.slice(0, length));
      found.length <= MOST_BARS || length === 4;
      day[`setUTC${unit}`](day[`getUTC${unit}`]() + 1)
    ) {
      if (found.push(day.toISOString().slice(0, length)) && found.at(-1) === last.slice(0, length)) return found;
    }
  }
}

export function timeline(choose) {
  const element = h("div.timeline", { role: "group", "aria-label": "Timeline" });

  function show(incidents, chosen) {
    const dates = incidents
      .map((incident) => incident.recording.date)
      .filter(Boolean)
      .sort();
    const undated = incidents.length - dates.length;
    const note = undated > 0 && h("span", {}, `${counted(undated, "incident")} with no date`);
    if (!dates.length) return fill(element, note && h("p.axis", {}, note));
    const all = periods(dates);
    const counts = Map.groupBy(dates, (date) => date.slice(0, all[0].length));
    const most = Math.max(...[...counts.values()].map((own) => own.length));
    const bar = (period) => {
      if (!counts.has(period)) return h("span");
      const title = `${period}: ${counted(counts.get(period).length, "incident")}`;
      const press = () => {
        choose(period === chosen ? null : period);
        element.querySelector(`[data-period="${period}"]`)?.focus({ preventScroll: true });
      };
      const control = button("", press, {
        title,
        "aria-label": title,
        "aria-pressed": String(period === chosen),
        "data-period": period,
      });
      control.style.setProperty("--share", counts.get(period).length / most);
      return control;
    };
    fill(
      element,
      h("div.bars", {}, all.map(bar)),
      h("p.axis", {}, h("span", {}, all[0]), note, all.length > 1 && h("span", {}, all.at(-1))),
    );
  }

  return { element, show };
}
