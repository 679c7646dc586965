import { KeyRound, Laptop, LogIn, Plug, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { WorkLink } from "@/references/WorkLink";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Loaded } from "@/ui/feedback";
import { List, Row, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { NewKeyDialog } from "./NewKeyDialog";
import { About, AddButton } from "./parts";

const ICONS = { tool: Plug, personal: KeyRound, session: LogIn, hook: Laptop, worklet: SquareTerminal };
const KINDS = Object.keys(ICONS);

export function Keys() {
  const [t, keys] = [useMessages(), useGet("/api/auth/keys")];
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={t.sections.keys}
      count={keys.data?.length}
      actions={<AddButton onClick={() => setAdding(true)}>{t.newKey}</AddButton>}
    >
      <About text={t.keysAbout} />
      <Loaded query={keys}>
        {(all) => (
          <List>
            {KINDS.flatMap((kind) => all.filter((key) => key.kind === kind)).map((key) => (
              <KeyRow key={key.id} {...key} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <NewKeyDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function KeyRow({ id, kind, tool, user, work, created_at }: Schemas["Key"]) {
  const [t, Icon] = [useMessages(), ICONS[kind]];
  const isThis = useGet("/api/auth/status").data?.key === id;
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const revoke = useAction(() => api("delete", "/api/auth/keys/{key_id}", { params: { path: { key_id: id } } }), {
    inline: true,
    onDone: close,
  });
  return (
    <Row className="py-2">
      <Icon className="text-muted-foreground" />
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{tool ?? t.keyKinds[kind]}</span>
          {work && <WorkLink id={work} />}
          {isThis && <Badge tone="primary">{t.thisBrowser}</Badge>}
        </p>
        <p className="wrap-anywhere text-muted-foreground text-xs">
          {[tool && t.keyKinds[kind], user, id].filter(Boolean).join(" · ")} · <Time at={created_at} />
        </p>
      </div>
      <Button size="sm" aria-label={t.revokeNamed(tool ?? id)} onClick={() => setAsking(true)}>
        {t.revoke}
      </Button>
      {asking && (
        <FormDialog
          title={t.revokeNamed(tool ?? id)}
          description={kind === "session" ? t.revokeSignIn : t.revokeAbout}
          submit={t.revoke}
          danger
          action={revoke}
          onSubmit={revoke.mutate}
          onClose={close}
        />
      )}
    </Row>
  );
}
