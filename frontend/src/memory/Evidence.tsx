import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { LayerIcon, StandingBadge } from "@/ui/badges";
import { ErrorText } from "@/ui/feedback";
import { Markdown } from "@/ui/markdown";
import { useMessages } from "./messages";

/** Shows the evidence for and against a memory. */
export function Evidence({ memory }: { memory: Schemas["Memory"] }) {
  const t = useMessages();
  return (
    <>
      {memory.quote && (
        <figure className="grid gap-1.5">
          <figcaption className="font-medium text-muted-foreground text-xs">{t.quote}</figcaption>
          <blockquote className="wrap-anywhere whitespace-pre-wrap border-input border-l-2 pl-3">
            {memory.quote}
          </blockquote>
        </figure>
      )}
      {memory.contradicts && <ContradictedCard path={memory.contradicts} />}
    </>
  );
}

function ContradictedCard({ path }: { path: string }) {
  const card = useGet("/api/metas/{layer}/{path}", { params: { path: { layer: "card", path } } });
  return (
    <figure className="grid grid-cols-1 gap-1.5">
      <figcaption className="font-medium text-danger text-xs">{useMessages().contradicts}</figcaption>
      <div className="grid grid-cols-1 gap-2 rounded-lg border bg-card p-3">
        <div className="flex items-center gap-2">
          <LayerIcon layer="card" />
          <Link to={links.meta("card", path)} className="link wrap-anywhere font-medium">
            {path}
          </Link>
          <StandingBadge standing={card.data?.standing} />
        </div>
        {card.data && <Markdown text={card.data.body ?? ""} />}
        {card.error && <ErrorText error={card.error} />}
      </div>
    </figure>
  );
}
