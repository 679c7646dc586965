import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { hitLink } from "@/references/hitLink";
import { Badge } from "@/ui/badges";
import { List, Row, Section } from "@/ui/page";
import { Byline } from "../Byline";
import { Citation } from "../Citation";
import { MetaLink } from "../MetaLink";
import { useMessages } from "./messages";

type Source = Schemas["Story"]["sources"][number];

export function Sources({ sources }: { sources: Source[] }) {
  const t = useMessages();
  if (!sources.length) return null;
  return (
    <Section title={t.sources} count={sources.length}>
      <List>
        {sources.map((source) => (
          <Row key={`${source.kind}:${source.ref}`} className="flex-wrap gap-y-1 py-2">
            <span className="wrap-anywhere min-w-0 flex-1">
              <Name source={source} />
            </span>
            {source.state && source.state !== "found" && <Badge>{t.states[source.state]}</Badge>}
            <Byline by={source.by} at={source.date} />
            {source.text && source.kind !== "origin" && (
              <blockquote className="wrap-anywhere line-clamp-3 w-full border-l-2 pl-2.5 text-muted-foreground">
                {source.text}
              </blockquote>
            )}
          </Row>
        ))}
      </List>
    </Section>
  );
}

function Name({ source: { kind, ref, state = "found" } }: { source: Source }) {
  const t = useMessages();
  if (kind === "origin") return <MetaLink layer="origin" path={ref} />;
  if (kind === "url" || kind === "other") return <Citation text={ref} />;
  const name = kind === "round" ? t.round : kind === "memory" ? `memory:${ref}` : ref;
  if (state !== "found") return name;
  return (
    <Link to={hitLink({ kind, id: ref })} className="link">
      {name}
    </Link>
  );
}
