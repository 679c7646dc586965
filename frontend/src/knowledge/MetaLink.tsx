import { Link } from "react-router";
import { links } from "@/lib/links";
import { nameOf } from "@/lib/paths";
import { LayerIcon } from "@/ui/badges";
import type { Address } from "./meta";

export const MetaLink = ({ layer, path }: Address) => (
  <Link
    to={links.meta(layer, path)}
    title={path}
    className="inline-flex min-h-6 min-w-0 max-w-full items-center gap-1.5 rounded-md border bg-card px-1.5 align-middle text-foreground hover:bg-muted"
  >
    <LayerIcon layer={layer} className="size-3.5" />
    <span className="truncate">{nameOf(path)}</span>
  </Link>
);
