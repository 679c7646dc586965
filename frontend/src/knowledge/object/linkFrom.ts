import { links } from "@/lib/links";
import { parentOf } from "@/lib/paths";
import type { Address } from "../meta";

/**
 * Resolves a relative link, such as `../Other.card/readme.md`, as it would resolve in a clone of the metas. A bare
 * title names an object in the same folder and layer.
 */
export function linkFrom({ layer, path }: Address, href: string, layers: string[]) {
  const written = new URLSearchParams(`to=${href.replace(/#.*/, "").replace(/[+&]/g, encodeURIComponent)}`).get("to");
  if (!written || /^(\w+:|\/\/)/.test(written)) return;
  const start = written.startsWith("/") ? "" : layer !== "origin" && written.startsWith("../") ? path : parentOf(path);
  const names: string[] = [];
  for (const name of `${start}/${written}`.split("/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  const target = names.join("/");
  const [, object, its] = new RegExp(`^(.+?)\\.(${layers.join("|")})(/|$)`).exec(target) ?? [];
  return object && its ? links.meta(its, object) : links.meta(/\.\w+$/.test(target) ? "origin" : layer, target);
}
