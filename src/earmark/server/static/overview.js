// A recording's chapters, above its transcript.

import { call } from "./api.js";
import { button, h, own } from "./dom.js";
import { clock, counted } from "./words.js";

/** `go` is given the chapter or the quotation that is chosen. */
export function overview(recording, life, go, isOpen) {
  const box = h("div");

  const row = (chapter) => {
    const { start, key_terms: terms, quotation } = chapter;
    return h(
      "li",
      {},
      h("span.time", {}, start !== null && clock(start)),
      h(
        "div.body",
        {},
        button(own(terms.join(", ") || "Go there"), () => go(chapter), { kind: "link" }),
        h(
          "blockquote",
          { dir: "auto", lang: recording.language },
          `“${quotation.text}” `,
          button(
            [quotation.speaker && own(quotation.speaker), quotation.speaker && ", ", place(quotation)],
            () => go(quotation),
            { kind: "link" },
          ),
        ),
      ),
    );
  };

  // The transcript does not wait for it, and can be read without it.
  call(`/recordings/${recording.id}/overview`, { signal: life }).then(
    (chapters) => {
      const summary = h("summary", {}, `Overview: ${counted(chapters.length, "chapter")}`);
      if (chapters.length) box.append(h("details.overview", { open: isOpen }, summary, h("ol", {}, chapters.map(row))));
    },
    (error) => box.append(h("p.quiet", {}, `There is no overview. ${error.message}`)),
  );
  return box;
}

const place = ({ start }) => (start === null ? "go there" : clock(start));
