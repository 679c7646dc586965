import { GitBranch } from "lucide-react";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { DeliveryBadge } from "@/ui/badges";
import { List, Section } from "@/ui/page";
import { LinkRow } from "./rows";

export function Changes({ title, works }: { title: string; works: Schemas["Work"][] }) {
  if (!works.length) return null;
  return (
    <Section title={title} count={works.length}>
      <List>
        {works.map((work) => (
          <LinkRow
            key={work.id}
            to={links.work(work.id, { panel: "diff" })}
            icon={<GitBranch className="text-muted-foreground" />}
            text={work.goal}
            detail={work.answer}
          >
            <DeliveryBadge work={work} />
          </LinkRow>
        ))}
      </List>
    </Section>
  );
}
