import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { WorkLink } from "@/references/WorkLink";
import { Badge } from "@/ui/badges";
import { Fact, Facts } from "@/ui/facts";
import { Time } from "@/ui/time";
import { isInstruction } from "./Instruction";
import { useMessages } from "./messages";

export function MemoryFacts({ memory }: { memory: Schemas["Memory"] }) {
  const t = useMessages();
  return (
    <Facts className="border-t pt-4">
      {memory.earlier_content && (
        <Fact label={t.earlierText}>
          <span className="wrap-anywhere whitespace-pre-wrap">{memory.earlier_content}</span>
        </Fact>
      )}
      {!isInstruction(memory) && <Fact label={t.type}>{t.types[memory.type]}</Fact>}
      {memory.tags.length > 0 && (
        <Fact label={t.tags}>
          <span className="flex flex-wrap gap-1 overflow-hidden">
            {memory.tags.map((tag) => (
              <Badge key={tag}>{tag}</Badge>
            ))}
          </span>
        </Fact>
      )}
      <Fact label={t.project}>
        {memory.project ? (
          <Link to={links.project(memory.project)} className="link">
            {memory.project}
          </Link>
        ) : (
          t.everyProject
        )}
      </Fact>
      {memory.work && (
        <Fact label={t.work}>
          <span className="line-clamp-2">
            <WorkLink id={memory.work} />
          </span>
        </Fact>
      )}
      {memory.card && (
        <Fact label={t.card}>
          <Link to={links.meta("card", memory.card)} className="link">
            {memory.card}
          </Link>
        </Fact>
      )}
      {memory.replaced_by && (
        <Fact label={t.replacedBy}>
          <Link to={links.memory({ id: memory.replaced_by })} className="link">
            {t.newer}
          </Link>
        </Fact>
      )}
      <Fact label={t.owner}>{memory.owner}</Fact>
      <Fact label={t.source}>{memory.source.tool}</Fact>
      <Fact label={t.added}>
        <Time at={memory.created_at} />
      </Fact>
      {memory.edited_by && <Fact label={t.editedBy}>{memory.edited_by}</Fact>}
      {memory.recalled_at && (
        <Fact label={t.recalled}>
          <Time at={memory.recalled_at} />
        </Fact>
      )}
      <Fact label={t.expires}>{memory.expires_at ? <Time at={memory.expires_at} /> : t.never}</Fact>
      <Fact label="ID">
        <code className="select-all text-xs">{memory.id}</code>
      </Fact>
    </Facts>
  );
}
