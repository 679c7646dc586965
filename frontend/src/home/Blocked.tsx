import { ArrowRight } from "lucide-react";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { Badge, StateDot } from "@/ui/badges";
import { List, Section } from "@/ui/page";
import { useMessages } from "./messages";
import { LinkRow } from "./rows";

export function Blocked({ agents }: { agents: Schemas["OpenWorklet"][] }) {
  const t = useMessages();
  if (!agents.length) return null;
  return (
    <Section title={t.blocked} count={agents.length}>
      <List className="border-warning/40">
        {agents.map(({ id, work, goal, scheme, project }) => (
          <LinkRow
            key={id}
            to={links.work(work, { worklet: id })}
            className="min-h-12 font-medium"
            icon={
              <span className="grid w-4 shrink-0 place-items-center">
                <StateDot state="blocked" />
              </span>
            }
            text={goal}
            detail={[scheme, project].filter(Boolean).join(" · ")}
          >
            <Badge tone="warning" className="h-6 px-2">
              {t.answer}
              <ArrowRight />
            </Badge>
          </LinkRow>
        ))}
      </List>
    </Section>
  );
}
