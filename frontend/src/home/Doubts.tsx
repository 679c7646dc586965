import { Brain } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { parentOf } from "@/lib/paths";
import { Badge, LayerIcon, StandingBadge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { List, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { LinkRow, MoreRow } from "./rows";

export function ToReview({ memories, changes, ...page }: Schemas["Attention"]["review"] & { changes: number }) {
  const [t, total] = [useMessages(), page.total + changes];
  if (!total) return null;
  const start = (
    <Button asChild size="sm">
      <Link to={links.review}>{t.startReview}</Link>
    </Button>
  );
  return (
    <Section title={t.review} count={total} actions={start}>
      <List>
        {changes > 0 && <LinkRow to={links.review} icon={<LayerIcon layer="card" />} text={t.agentsChanges(changes)} />}
        {memories.map(({ id, content, contradicts, created_at }) => (
          <LinkRow key={id} to={links.review} icon={<Brain className="text-muted-foreground" />} text={content}>
            {contradicts && (
              <Badge tone="danger" className="max-sm:hidden">
                {t.contradicts}
              </Badge>
            )}
            <Time at={created_at} />
          </LinkRow>
        ))}
        <MoreRow count={page.total - memories.length} to={links.review} />
      </List>
    </Section>
  );
}

export function DoubtedCards({ cards, total }: { cards: Schemas["DoubtedCard"][]; total: number }) {
  const t = useMessages();
  if (!total) return null;
  return (
    <Section title={t.cards} count={total}>
      <List>
        {cards.map(({ path, title, standing, files }) => (
          <LinkRow
            key={path}
            to={links.meta("card", path)}
            icon={<LayerIcon layer="card" />}
            text={title}
            detail={files.length ? t.changed(files.join(", ")) : parentOf(path)}
          >
            <StandingBadge standing={standing} />
          </LinkRow>
        ))}
        <MoreRow count={total - cards.length} />
      </List>
    </Section>
  );
}
