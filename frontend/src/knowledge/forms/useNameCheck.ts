import { Refusal } from "@/api/client";
import { useMessages } from "./messages";

/** Refuses a title that the server cannot check, because it would become part of the path: a slash makes a folder. */
export function useNameCheck() {
  const t = useMessages();
  return (name: string) => {
    if (!name) throw new Refusal("bad_path", t.required);
    if (/\/|^\.\.?$/.test(name)) throw new Refusal("bad_path", t.badName);
  };
}
