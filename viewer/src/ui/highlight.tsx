// Colours source text. Prism only splits it into tokens, so the text is never read as markup.
import type { ComponentChild } from "preact";
import Prism from "prismjs";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-fortran";
import "prismjs/components/prism-rust";

Prism.manual = true;

function grammarOf(file: string): Prism.Grammar {
  const language = file.endsWith(".rs") ? "rust" : /\.f(\d\d|or)?$/i.test(file) ? "fortran" : "cpp";
  return Prism.languages[language] ?? {};
}

export function highlighted(file: string, lines: string[]): ComponentChild[][] {
  const rows: ComponentChild[][] = [[]];
  const add = (stream: Prism.TokenStream, type?: string): void => {
    if (Array.isArray(stream)) {
      for (const part of stream) add(part, type);
    } else if (typeof stream !== "string") {
      add(stream.content, stream.type);
    } else {
      stream.split("\n").forEach((text, index) => {
        if (index > 0) rows.push([]);
        rows.at(-1)?.push(type ? <span class={`token-${type}`}>{text}</span> : text);
      });
    }
  };
  add(Prism.tokenize(lines.join("\n"), grammarOf(file)));
  return rows;
}
