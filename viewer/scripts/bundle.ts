// Makes the one-file page. Usage: npm run build -- OUTPUT.html
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function licences(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (file === undefined) throw new Error(`${folder} is in the bundle, but has no licence file`);
    return `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8").trim()}`;
  });
  return notices.join("\n\n\n").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

const output = process.argv[2];
if (output === undefined) throw new Error("usage: npm run build -- OUTPUT.html");

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/style.css"],
  outdir: "bundle",
  bundle: true,
  minify: true,
  write: false,
  metafile: true,
  legalComments: "none",
  target: "es2022",
});
const built = (extension: string) => outputFiles.find((file) => file.path.endsWith(extension))?.text ?? "";
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) =>
  Object.entries(inputs).flatMap(([name, { bytesInOutput }]) => (bytesInOutput > 0 ? [name] : [])),
);

// Inside a script element, "<!--" changes how the closing tag is found.
const script = built(".js").replaceAll("<!--", "\\x3c!--");
const parts: Record<string, string> = {
  script,
  hash: createHash("sha256").update(script).digest("base64"),
  style: built(".css"),
  licences: licences(bundled),
};
const template = readFileSync("src/page.html", "utf8");
writeFileSync(
  output,
  template.replace(/@(script|hash|style|licences)@/g, (_, name: string) => parts[name] ?? ""),
);
