import type { Answer } from "../model/wording";

export function Headline({ headline, details }: Answer) {
  return (
    <>
      <h1>{headline.map((part) => (typeof part === "string" ? part : <code>{part.code}</code>))}</h1>
      <p class="details">{details.join(" ")}</p>
    </>
  );
}
