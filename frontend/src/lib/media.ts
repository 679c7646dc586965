import { useSyncExternalStore } from "react";
import { stored } from "./stored";

function media(query: string) {
  const list = matchMedia(query);
  const subscribe = (listener: () => void) => {
    list.addEventListener("change", listener);
    return () => list.removeEventListener("change", listener);
  };
  return () => useSyncExternalStore(subscribe, () => list.matches);
}

/** Returns whether the window is narrower than Tailwind's `md` breakpoint. */
export const useIsPhone = media("(width < 48rem)");
const usePrefersDark = media("(prefers-color-scheme: dark)");

type Theme = "system" | "light" | "dark";
export const theme = stored<Theme>("theme", "system");

export function useIsDark() {
  const [chosen, prefersDark] = [theme.use(), usePrefersDark()];
  return chosen === "system" ? prefersDark : chosen === "dark";
}
