import { useSearchParams } from "react-router";

/** One value of the URL's query, as state. */
export function useParam(name: string, initial = "") {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    if (value === initial) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? initial, set] as const;
}
