import { useSearchParams } from "react-router";

/** Returns one value of the URL's query as state. Setting it removes the values named in `resets`. */
export function useParam(name: string, initial = "", resets: string[] = []) {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    for (const other of resets) next.delete(other);
    if (value === initial) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? initial, set] as const;
}
