// The uploads that are waiting, at work or in need of a look.

import { call, Progress } from "./api.js";
import { button, fileName, fill, h, problem } from "./dom.js";
import { changes, sending } from "./uploads.js";
import { forPage } from "./words.js";

const LABELS = { sending: "Waiting to upload", waiting: "Waiting", running: "Working" };
const BUSY_MILLISECONDS = 500;
const IDLE_MILLISECONDS = 4000;

/** `changed` is called when the recordings may have. */
export function queue(life, changed) {
  const list = h("ul.jobs", { "aria-label": "Uploads", tabindex: -1 });
  const trouble = h("div");
  const rows = new Map();
  let jobs = [];
  let timer, finished;

  // Rows stay in place, so that a button is not replaced while it is being pressed.
  function show(jobs) {
    for (const [id, row] of rows) {
      if (jobs.some((job) => job.id === id)) continue;
      if (row.element.contains(document.activeElement)) list.focus();
      rows.delete(id);
      row.element.remove();
    }
    for (const job of jobs) {
      if (!rows.has(job.id)) rows.set(job.id, { element: list.appendChild(h("li")), progress: new Progress() });
      const row = rows.get(job.id);
      row.progress.show(job.state === "waiting" ? [] : job.steps, LABELS[job.state]);
      row.element.dataset.state = job.state;
      const phase = job.state in LABELS || JSON.stringify([job.state, job.files, job.messages]);
      if (row.phase !== phase) fill(row.element, content(job, row.progress.element));
      row.phase = phase;
    }
  }

  function content(job, progress) {
    const isOver = !(job.state in LABELS);
    const act = (path, method) => () => call(`/jobs/${job.id}${path}`, { method }).finally(refresh);
    return [
      h(
        "div.body",
        {},
        h(
          "strong",
          {},
          job.files.map((name, at) => [at > 0 && ", ", fileName(name)]),
        ),
        isOver ? job.messages.map((text) => h("p", {}, forPage(text))) : progress,
      ),
      job.state === "failed" && button("Try again", job.retry ?? act("/retry", "POST")),
      button(isOver ? "Dismiss" : "Cancel", job.cancel ?? act("", "DELETE")),
    ];
  }

  async function refresh() {
    try {
      jobs = await call("/jobs", { signal: life });
      fill(trouble);
      const now = JSON.stringify(jobs.filter((job) => !(job.state in LABELS)));
      if (now !== finished) await changed();
      finished = now;
    } catch (error) {
      fill(trouble, problem(error));
    }
    const shown = [...jobs.filter((job) => job.state !== "done" || job.messages.length), ...sending];
    show(shown);
    clearTimeout(timer);
    if (!life.aborted)
      timer = setTimeout(refresh, shown.some((job) => job.state in LABELS) ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }

  changes.addEventListener("change", refresh, { signal: life });
  refresh();
  return h("div", {}, trouble, list);
}
