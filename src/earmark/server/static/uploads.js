// Sending files, one recording at a time. It goes on while the user looks at other views.

import { about, formOf, upload } from "./api.js";
import { handler, toast } from "./dom.js";

const TRANSCRIPT = /\.(srt|vtt|json|txt)$/i;
/** What is on its way, in the shape of the server's jobs. */
export const sending = new Set();
export const settings = {};
export const changes = new EventTarget();
let queue = Promise.resolve();

export const announce = () => changes.dispatchEvent(new Event("change"));

/** Each recording with the transcripts of its name, so that the server can pair them. */
function groups(files) {
  const found = files.filter((file) => !TRANSCRIPT.test(file.name)).map((file) => [file]);
  const stem = (file) => file.name.toLowerCase().replace(/\.[^.]*$/, "");
  for (const text of files.filter((file) => TRANSCRIPT.test(file.name))) {
    const named = (wanted) => found.find(([first]) => wanted === stem(first));
    const group = named(stem(text)) ?? named(stem(text).replace(/\.[^.]*$/, ""));
    if (group) group.push(text);
    else found.push([text]);
  }
  return found;
}

export function send(files, source = null) {
  for (const group of groups(files)) {
    const stopper = new AbortController();
    const entry = { id: Symbol(), files: group.map((file) => file.name), state: "sending", steps: [], messages: [] };
    const finish = () => {
      sending.delete(entry);
      announce();
    };
    entry.cancel = () => {
      stopper.abort();
      finish();
    };
    entry.retry = () => {
      finish();
      send(group, source);
    };
    const form = formOf({ source, ...settings, files: group });
    sending.add(entry);
    queue = queue.then(async () => {
      try {
        const most = (await about()).most_upload_bytes;
        if (group.reduce((sum, file) => sum + file.size, 0) > most)
          throw new Error(`It is over ${most / 1e9} GB. Add it with “earmark add”.`);
        await upload(form, (done, total) => (entry.steps = [{ label: "Uploading", done, total }]), stopper.signal);
        finish();
      } catch (error) {
        Object.assign(entry, { state: "failed", messages: [error.message] });
        announce();
      }
    });
  }
  announce();
}

const promised = (start) => new Promise(start);

/** The files of a dropped folder, a list for each folder in it, with its name. */
async function* filesIn(folder, extensions) {
  const reader = folder.createReader();
  const entries = [];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;) entries.push(...batch);
  const visible = entries.filter((entry) => !entry.name.startsWith(".")).sort((a, b) => a.name.localeCompare(b.name));
  const wanted = visible.filter(
    (entry) => entry.isFile && extensions.some((ending) => entry.name.toLowerCase().endsWith(ending)),
  );
  yield [await Promise.all(wanted.map((entry) => promised(entry.file.bind(entry)))), folder.name];
  for (const inner of visible.filter((entry) => entry.isDirectory)) yield* filesIn(inner, extensions);
}

export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const showTarget = (isOn) => document.body.classList.toggle("dropping", isOn);
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), showTarget(true)));
  addEventListener("dragleave", () => showTarget(false));
  addEventListener(
    "drop",
    (event) =>
      hasFiles(event) &&
      handler(async () => {
        showTarget(false);
        location.hash = "#/library";
        const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
        const isFolder = (item) => item.webkitGetAsEntry()?.isDirectory;
        const folders = items.filter(isFolder).map((item) => item.webkitGetAsEntry());
        send(items.filter((item) => !isFolder(item)).map((item) => item.getAsFile()));
        for (const folder of folders) {
          let count = 0;
          for await (const [files, name] of filesIn(folder, (await about()).extensions)) {
            send(files, name);
            count += files.length;
          }
          if (!count) toast(`${folder.name} holds no audio, video or transcripts.`, true);
        }
      })(event),
  );
  addEventListener(
    "beforeunload",
    (event) => [...sending].some((entry) => entry.state === "sending") && event.preventDefault(),
  );
}
