// Saves tables and plots as files.

function save(name: string, blob: Blob): void {
  const link = document.createElement("a");
  link.download = name.replace(/[^\w.-]+/g, "-");
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function saveCsv(name: string, csv: string): void {
  // Without the byte order mark, Excel does not read UTF-8.
  save(`${name}.csv`, new Blob(["\ufeff", csv], { type: "text/csv" }));
}

/** The plot as a file that looks the same away from this page's style sheet. */
function standalone(plot: Element): Blob {
  const theme = getComputedStyle(document.body);
  const resolved = (value: string) => value.replace(/var\((--[\w-]+)\)/g, (_, n: string) => theme.getPropertyValue(n));
  const background = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  for (const side of ["width", "height"]) background.setAttribute(side, "100%");
  background.setAttribute("fill", "var(--card)");
  plot.prepend(background);
  for (const element of [plot, ...plot.querySelectorAll("*")]) {
    for (const attribute of element.attributes) attribute.value = resolved(attribute.value);
  }
  plot.setAttribute("style", `color:${theme.color};font:12px ${theme.fontFamily}`);
  return new Blob([new XMLSerializer().serializeToString(plot)], { type: "image/svg+xml" });
}

export function saveSvg(name: string, plot: Element): void {
  save(`${name}.svg`, standalone(plot));
}

export async function savePng(name: string, plot: Element): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(standalone(plot));
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = image.width * 2;
  canvas.height = image.height * 2;
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((blob) => {
    if (blob) save(`${name}.png`, blob);
  });
}
