// The page's one player.

import { address, call } from "./api.js";
import { toast } from "./dom.js";
import { key } from "./session.js";

export const audio = document.querySelector("audio");
// Word times are good to about this many seconds.
const MARGIN = 0.1;
let loaded, until, timer, onStop;

export function cue(recording, start) {
  forgetSpan();
  if (loaded !== recording.id || audio.error) audio.src = address(`/recordings/${recording.id}/audio`, { key: key() });
  loaded = recording.id;
  audio.currentTime = Math.max(start, 0);
}

/** With an `end`, it stops there and calls `stopped`. */
export async function play(recording, start, end = null, stopped = null) {
  cue(recording, end === null ? start : start - MARGIN);
  [until, onStop] = [end === null ? null : end + MARGIN, stopped];
  await audio.play().catch((error) => {
    // A failure to load is explained below, and a pause is no failure.
    if (error.name === "NotAllowedError") throw error;
  });
}

export function stop() {
  audio.pause();
  forgetSpan();
}

function forgetSpan() {
  clearTimeout(timer);
  onStop?.();
  until = onStop = null;
}

// Time updates come only four times a second.
function watchEnd() {
  clearTimeout(timer);
  if (until == null || audio.paused) return;
  const left = (until - audio.currentTime) / audio.playbackRate;
  if (left < 0.01) stop();
  else timer = setTimeout(watchEnd, Math.min(left * 1000, 250));
}

audio.addEventListener("playing", watchEnd);
audio.addEventListener("ended", forgetSpan);
audio.addEventListener("error", async () => {
  stop();
  const cause = await call(`/recordings/${loaded}/waveform`, { query: { start: 0, end: 1, count: 1 } }).catch(
    (error) => error,
  );
  toast(cause.message ?? "The sound stopped coming. Press play again.", true);
});
