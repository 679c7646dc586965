import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { Fact, Facts } from "@/ui/facts";
import { Loaded, WithCode } from "@/ui/feedback";
import { Checkbox } from "@/ui/field";
import { Section } from "@/ui/page";
import { useMessages } from "./messages";
import { Setting } from "./Setting";

export function Learned({ project }: { project: string }) {
  const [t, at] = [useMessages(), { params: { path: { name: project } } }];
  const learning = useGet("/api/projects/{name}/sources", at);
  const save = (body: Partial<Schemas["SourceSettings"]>) =>
    api("put", "/api/projects/{name}/sources", { ...at, body: { share_conversations: false, ...body } });
  const change = useAction(save);
  return (
    <Section title={t.learned}>
      <Loaded query={learning}>
        {({
          enabled,
          commit,
          problem,
          documents,
          records = 0,
          commits,
          conversations,
          private_conversations: own,
          skipped,
          look_alikes: alike = [],
          muted,
          exclude,
        }) => (
          <>
            <Facts>
              <Fact label={t.state}>
                {!enabled ? t.off : commit ? t.upTo(commit.slice(0, 7)) : !problem && t.reading}
                {problem && (
                  <p role="note" className="wrap-anywhere text-warning">
                    <WithCode text={problem} />
                  </p>
                )}
              </Fact>
              <Fact label={t.found}>{t.counts(documents, records, commits, conversations)}</Fact>
              {own > 0 && (
                <Fact label={t.yoursAlone}>
                  <Button
                    size="sm"
                    busy={change.isPending}
                    onClick={() => change.mutate({ share_conversations: true })}
                  >
                    {t.share(own)}
                  </Button>
                </Fact>
              )}
              {muted.length > 0 && (
                <Fact label={t.muted}>
                  {muted.map((name) => (
                    <Link key={name} to={links.source(`${project}:${name}`)} className="link mr-3">
                      {name}
                    </Link>
                  ))}
                </Fact>
              )}
              {alike.length > 0 && <Fact label={t.alike}>{alike.join(", ")}</Fact>}
              {skipped.length > 0 && <Fact label={t.skipped}>{skipped.slice(0, 20).join("; ")}</Fact>}
            </Facts>
            <Checkbox
              label={t.enabled}
              checked={enabled}
              onChange={(event) => change.mutate({ enabled: event.target.checked })}
            />
            <Setting
              {...t.exclude}
              value={exclude.join(", ")}
              read={async () => (await api("get", "/api/projects/{name}/sources", at)).exclude.join(", ")}
              save={(text) => save({ exclude: text.split(/[,，、]/) })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
