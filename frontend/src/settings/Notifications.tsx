import { Bell, X } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Badge } from "@/ui/badges";
import { Button, IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Empty, Loaded } from "@/ui/feedback";
import { Checkbox, Field, LiteralInput } from "@/ui/field";
import { List, Row, Section } from "@/ui/page";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";
import { AddButton } from "./parts";

const EVENTS = ["blocked", "check", "finished", "review", "disputed"] as const;
const at = (endpoint: string) => ({ params: { path: { endpoint } } });

export function Notifications() {
  const [{ notify: t, sections, disabled: off }, words, endpoints] = [useMessages(), useWords(), useGet("/api/notify")];
  const [adding, setAdding] = useState(false);
  const test = useAction((id: string) => api("post", "/api/notify/{endpoint}/test", at(id)), {
    onDone: () => toast(t.sent),
  });
  const remove = useAction((id: string) => api("delete", "/api/notify/{endpoint}", at(id)));
  return (
    <Section
      title={sections.notifications}
      actions={<AddButton onClick={() => setAdding(true)}>{words.add}</AddButton>}
    >
      <Loaded query={endpoints}>
        {(all) =>
          all.length ? (
            <List>
              {all.map(({ id, service, on, failure, user, mine, disabled }) => (
                <Row key={id}>
                  <span className="font-medium font-mono">{service}</span>
                  {!mine && <Badge>{user}</Badge>}
                  <span className="flex-1 text-muted-foreground text-xs">
                    {on.map((each) => t.events[each]).join(" · ")}
                  </span>
                  {disabled ? <Badge>{off}</Badge> : failure && <Badge tone="danger">{t.failing}</Badge>}
                  {mine && (
                    <Button size="sm" busy={test.isPending} onClick={() => test.mutate(id)}>
                      {t.test}
                    </Button>
                  )}
                  <IconButton label={words.delete} onClick={() => remove.mutate(id)}>
                    <X />
                  </IconButton>
                </Row>
              ))}
            </List>
          ) : (
            <Empty icon={Bell} title={t.none} next={t.noneNext} />
          )
        }
      </Loaded>
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function AddDialog({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages().notify, useWords()];
  const [[url, setUrl], [on, setOn]] = [useState(""), useState([...EVENTS])];
  const add = useAction(() => api("post", "/api/notify", { body: { url, on } }), { inline: true, onDone: onClose });
  return (
    <FormDialog title={t.add} submit={words.add} action={add} held={!on.length} onSubmit={add.mutate} onClose={onClose}>
      <Field label="URL" hint={t.urlHint}>
        <LiteralInput required autoComplete="off" value={url} onChange={(event) => setUrl(event.target.value)} />
      </Field>
      <div>
        {EVENTS.map((each) => (
          <Checkbox
            key={each}
            label={t.events[each]}
            checked={on.includes(each)}
            onChange={(event) => setOn(event.target.checked ? [...on, each] : on.filter((other) => other !== each))}
          />
        ))}
      </div>
    </FormDialog>
  );
}
