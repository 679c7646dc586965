import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { Instruction } from "@/memory/Instruction";
import { MemoryActions } from "@/memory/MemoryActions";
import { MemoryFlags } from "@/memory/MemoryFlags";
import { Loaded } from "@/ui/feedback";
import { Checkbox } from "@/ui/field";
import { List, Row, Section } from "@/ui/page";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

export function Instructions({ project }: { project: string }) {
  const [t, at] = [useMessages().instructions, { params: { path: { name: project } } }];
  const query = useGet("/api/projects/{name}/instructions", at);
  const share = useAction(
    (on: boolean) => api("put", "/api/projects/{name}/instructions", { ...at, body: { share_instructions: on } }),
    { onDone: ({ changed }, on) => toast(on ? t.shared(changed) : t.takenBack(changed)) },
  );
  const listed = query.data?.instructions ?? [];
  const inForce = listed.filter(({ standing }) => standing !== "superseded");
  const ended = listed.filter(({ standing }) => standing === "superseded");
  return (
    <Section title={t.title} count={query.data && inForce.length}>
      <Loaded query={query}>
        {({ share_instructions, total }) => (
          <>
            <div>
              <Checkbox
                label={t.share}
                checked={share_instructions}
                onChange={(event) => share.mutate(event.target.checked)}
              />
              <p className="pl-5.5 text-muted-foreground text-xs">{t.shareHint}</p>
            </div>
            {inForce.length ? <Rows memories={inForce} /> : <p className="text-muted-foreground">{t.none}</p>}
            {ended.length > 0 && (
              <details>
                <summary className="cursor-pointer py-1 text-muted-foreground">{t.ended(ended.length)}</summary>
                <Rows memories={ended} />
              </details>
            )}
            {total > listed.length && (
              <Link to={links.instructions({ project })} className="link">
                {t.all(total)}
              </Link>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

const Rows = ({ memories }: { memories: Schemas["Memory"][] }) => (
  <List>
    {memories.map((memory) => (
      <Row key={memory.id} className="grid grid-cols-1 py-3">
        <Instruction memory={memory} />
        <div className="flex flex-wrap items-center justify-between gap-2">
          <span className="flex gap-1.5">
            <MemoryFlags memory={memory} />
          </span>
          <MemoryActions memory={memory} />
        </div>
      </Row>
    ))}
  </List>
);
