// model/ holds the formats and every decision, with no DOM code. ui/ draws them: ui/causal a profile, ui/heap a heap.
import { render } from "preact";
import { embeddedContent } from "./model/content";
import { App } from "./ui/app";

const root = document.getElementById("app");
if (root) render(<App embedded={embeddedContent(document.getElementById("data")?.textContent ?? "null")} />, root);
