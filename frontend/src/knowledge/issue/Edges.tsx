import { MetaLink } from "../MetaLink";
import type { Edge } from "./issue";
import { useMessages } from "./messages";

export function Edges({ edges }: { edges: Edge[] }) {
  const t = useMessages();
  return edges.map(({ type, target }) => (
    <span key={`${type}:${target}`} className="flex min-w-0 max-w-full items-center gap-1.5 text-xs">
      <span className="shrink-0 text-muted-foreground">{t.relations[type] ?? type}</span>
      <MetaLink layer="issue" path={target} />
    </span>
  ));
}
