import { useLayoutEffect, useState } from "preact/hooks";
import { fromFragment, toFragment, type View } from "../model/view";

export interface Viewing {
  view: View;
  change: (fields: View) => void;
  reset: () => void;
}

/** The reader's choices, kept in step with the URL's fragment. */
export function useView(): Viewing {
  const [view, setView] = useState(() => fromFragment(location.hash));
  useLayoutEffect(() => {
    const follow = () => setView(fromFragment(location.hash));
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  // A zoom is a step that Back undoes. Other changes wait, since browsers limit how often the history may change, and
  // a slider changes the view on every frame.
  useLayoutEffect(() => {
    if (view.zoom !== fromFragment(location.hash).zoom) history.pushState(null, "", toFragment(view));
    const timer = setTimeout(() => {
      if (toFragment(view) !== (location.hash || "#")) history.replaceState(null, "", toFragment(view));
    }, 100);
    return () => clearTimeout(timer);
  }, [view]);
  return { view, change: (fields) => setView((old) => ({ ...old, ...fields })), reset: () => setView({}) };
}
