// What the tests and the scripts need to show a page: the built binary, and the system's Chromium.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type Browser } from "playwright-core";

export const CAUSAL = resolve(process.env.CAUSAL ?? fileURLToPath(new URL("../../build/bin/causal", import.meta.url)));

/** Returns standard output. Throws if the command fails. */
export function causal(folder: string, ...words: string[]): string {
  return execFileSync(CAUSAL, words, { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

export function launchChromium(): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (executablePath === undefined) throw new Error("chromium is not on PATH. Install it, or set CHROMIUM.");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
