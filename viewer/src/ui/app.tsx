// The frame of the page: its header, opening files, and the choice between a profile and a heap.
import { useLayoutEffect, useState } from "preact/hooks";
import { MOST_FILE_BYTES, openedContent, type Content } from "../model/content";
import { bytes, shellQuoted } from "../model/format";
import { printable } from "../model/printable";
import { ProfilePage } from "./causal/profile_page";
import { RawPage } from "./causal/raw_page";
import { HeapPage } from "./heap/heap_page";
import { useView } from "./use_view";

const system = matchMedia("(prefers-color-scheme: dark)");

function ThemeButton() {
  const [dark, setDark] = useState(system.matches);
  useLayoutEffect(() => {
    system.onchange = () => setDark(system.matches);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }, [dark]);
  return <button onClick={() => setDark(!dark)}>{dark ? "Light" : "Dark"} theme</button>;
}

function Welcome() {
  return (
    <section class="welcome">
      <h1>Drop a profile here</h1>
      <p>
        Or choose <b>Open file</b>. This page reads the output of <code>causal report --json</code>, and raw profiles
        from causal or Coz. The file stays on this computer.
      </p>
    </section>
  );
}

export function App({ embedded }: { embedded: Content | undefined }) {
  const [content, setContent] = useState(embedded);
  const [failure, setFailure] = useState<string>();
  const viewing = useView();

  async function open(files: File[]) {
    const [file] = files;
    if (file === undefined) return;
    if (files.length > 1) {
      const names = files.map(({ name }) => shellQuoted(name)).join(" ");
      setFailure(printable(`This page opens one file at a time. To pool several, run causal plot ${names}`));
      return;
    }
    try {
      if (file.size > MOST_FILE_BYTES) throw new Error(`it is over ${bytes(MOST_FILE_BYTES)}. Use causal plot.`);
      setContent(openedContent(file.name, await file.text()));
      setFailure(undefined);
      if (content) viewing.reset();
    } catch (error) {
      setFailure(printable(`Cannot open ${file.name}: ${error instanceof Error ? error.message : String(error)}`));
    }
  }

  useLayoutEffect(() => {
    document.title = content ? `${content.title} · causal` : "causal";
    document.ondragover = (event) => event.preventDefault();
    document.ondrop = (event) => {
      event.preventDefault();
      void open(Array.from(event.dataTransfer?.files ?? []));
    };
  }, [content]);

  return (
    <>
      <header>
        <span class="brand">causal</span>
        <span class="file">{content?.title}</span>
        <label class="button">
          Open file
          <input
            type="file"
            class="unseen"
            onChange={({ currentTarget: input }) =>
              void open(Array.from(input.files ?? [])).then(() => (input.value = ""))
            }
          />
        </label>
        <ThemeButton />
      </header>
      <main>
        {failure && (
          <p class="notice" role="alert">
            {failure}
          </p>
        )}
        {!content ? (
          <Welcome />
        ) : "heap" in content ? (
          <HeapPage content={content} viewing={viewing} />
        ) : "measured" in content ? (
          <RawPage content={content} viewing={viewing} />
        ) : (
          <ProfilePage content={content} viewing={viewing} />
        )}
      </main>
    </>
  );
}
