// A scratch project with sources and a profile, and pages opened from it in a browser.
import axe from "axe-core";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { CAUSAL, causal, launchChromium } from "../scripts/browsers";

export const BARE_VIEWER = join(dirname(CAUSAL), "../share/causal/viewer.html");
export const PHONE = { viewport: { width: 360, height: 740 } };
export const APPEARANCES: [string, BrowserContextOptions][] = [
  ["light", {}],
  ["dark", { colorScheme: "dark" }],
  ["phone", PHONE],
];

/** Every test that opens a page also fails if that page reports an error or makes a request. */
export class Workspace {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "causal-viewer-")));
  private browser: Browser | undefined;
  private faults: string[] = [];

  constructor(private readonly launch = launchChromium) {
    afterEach(async () => {
      for (const context of this.browser?.contexts() ?? []) await context.close();
      expect(this.faults.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      await this.browser?.close();
      rmSync(this.folder, { recursive: true });
    });
  }

  write(name: string, content: string): string {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  causal(...words: string[]): string {
    return causal(this.folder, ...words);
  }

  /** Returns the page's path. */
  plot(name: string, ...options: string[]): string {
    this.causal("plot", "--no-browser", "-o", name, ...options);
    return join(this.folder, name);
  }

  async open(file: string, options: BrowserContextOptions = {}, fragment = ""): Promise<Page> {
    this.browser ??= await this.launch();
    const page = await this.browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const url = pathToFileURL(file).href;
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith(url) && !/^(blob|data):/.test(request.url())) this.faults.push(request.url());
    });
    await page.goto(url + fragment);
    await page.locator("h1").waitFor();
    return page;
  }
}

/** The text of what `locator` finds, with plain spaces. It is read again until the assertion holds. */
export function textOf(locator: Locator) {
  const read = async () => (await locator.allTextContents()).join("|").replaceAll("\u00a0", " ");
  return expect.poll(read);
}

export async function saved(page: Page, button: Locator): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}
