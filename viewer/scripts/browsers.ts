// What the tests and the scripts need to show a page: the built binary, and the system's browsers.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import playwright, { chromium, type Browser } from "playwright-core";

export const CAUSAL = resolve(process.env.CAUSAL ?? fileURLToPath(new URL("../../build/bin/causal", import.meta.url)));

/** Returns standard output. Throws if the command fails. */
export function causal(folder: string, ...words: string[]): string {
  return execFileSync(CAUSAL, words, { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

/** `variable` may name another program. */
function installed(program: string, variable: string): string {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
  const path = process.env[variable] ?? candidates.find(existsSync);
  if (path === undefined) throw new Error(`${program} is not on PATH. Install it, or set ${variable}.`);
  return path;
}

/** Playwright drives a stock Firefox only through WebDriver BiDi. */
export const launchFirefox = (): Promise<Browser> =>
  playwright._bidiFirefox.launch({ channel: "moz-firefox", executablePath: installed("firefox-esr", "FIREFOX") });

export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: installed("chromium", "CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
