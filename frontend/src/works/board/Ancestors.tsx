import { ChevronRight } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import type { Work } from "./board";
import { useMessages } from "./messages";

type Node = Schemas["WorkNode"];

function pathTo(id: string, nodes: Node[] = []): Node[] {
  for (const node of nodes) {
    const below = pathTo(id, node.children);
    if (node.id === id || below.length) return [node, ...below];
  }
  return [];
}

/**
 * Shows a work's ancestors. They come from the list of all works, because fetching each one would show this person as
 * viewing it.
 */
export function Ancestors({ work }: { work: Work }) {
  const t = useMessages();
  const forest = useGet("/api/works", undefined, { enabled: Boolean(work.parent) });
  if (!work.parent) return null;
  return (
    <nav
      aria-label={t.ancestors}
      className="flex min-w-0 max-w-[40%] items-center gap-1 text-muted-foreground max-md:hidden"
    >
      {pathTo(work.parent, forest.data).map(({ id, goal }) => (
        <span key={id} className="flex min-w-0 items-center gap-1">
          <Link to={links.work(id)} title={goal} className="max-w-48 truncate hover:text-foreground">
            {goal}
          </Link>
          <ChevronRight />
        </span>
      ))}
    </nav>
  );
}
