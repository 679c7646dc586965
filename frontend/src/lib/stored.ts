import { useMemo, useSyncExternalStore } from "react";

const PREFIX = "memory.talk:";
const listeners = new Set<() => void>();
const announce = () => {
  for (const listener of [...listeners]) listener();
};
const subscribe = (listener: () => void) => {
  listeners.add(listener);
  return () => void listeners.delete(listener);
};
globalThis.addEventListener?.("storage", announce);

/** Defines a value in the browser's local storage, which every tab shares. */
export function stored<T>(name: string, initial: T) {
  const key = PREFIX + name;
  const read = () => localStorage.getItem(key);
  const parse = (text: string | null): T => {
    try {
      return text === null ? initial : JSON.parse(text);
    } catch {
      return initial;
    }
  };
  return {
    get: () => parse(read()),
    set(value: T) {
      if (value === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      announce();
    },
    use() {
      const text = useSyncExternalStore(subscribe, read);
      return useMemo(() => parse(text), [text]);
    },
  };
}

/** Returns the sorted names of all stored values. */
export function useStoredNames() {
  const keys: string[] = JSON.parse(
    useSyncExternalStore(subscribe, () => JSON.stringify(Object.keys(localStorage).sort())),
  );
  return keys.flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
}

export function useStored<T>(name: string, initial: T) {
  const value = stored(name, initial);
  return [value.use(), value.set] as const;
}
