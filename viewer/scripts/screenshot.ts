// Makes the README's picture. Run it in the folder that holds the profiled sources, or pass --source-map.
// Usage: npm --prefix viewer run screenshot -- OUTPUT.png [OPTIONS OF causal plot]
// WIDTH, HEIGHT, THEME=dark and VIEW (a URL fragment) change what it shows.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { causal, launchChromium } from "./browsers";

const [output, ...options] = process.argv.slice(2);
if (output === undefined) throw new Error("usage: npm run screenshot -- OUTPUT.png [OPTIONS OF causal plot]");
const { INIT_CWD: folder = ".", WIDTH = 1360, HEIGHT = 1080, THEME, VIEW = "" } = process.env;

const scratch = mkdtempSync(join(tmpdir(), "causal-screenshot-"));
const browser = await launchChromium();
try {
  const file = join(scratch, "page.html");
  causal(folder, "plot", "--no-browser", "-o", file, ...options);
  const page = await browser.newPage({
    viewport: { width: Number(WIDTH), height: Number(HEIGHT) },
    deviceScaleFactor: 1.5,
    colorScheme: THEME === "dark" ? "dark" : "light",
  });
  await page.goto(`${pathToFileURL(file).href}#${VIEW}`);
  await page.locator("h1").waitFor();
  await page.screenshot({ path: resolve(folder, output) });
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
