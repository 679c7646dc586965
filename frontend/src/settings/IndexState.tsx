import { useGet } from "@/api/queries";
import { Badge } from "@/ui/badges";
import { Fact, Facts } from "@/ui/facts";
import { Loaded, WithCode } from "@/ui/feedback";
import { Section } from "@/ui/page";
import { useMessages } from "./messages";
import { About } from "./parts";

const TONES = { ready: "success", loading: "primary", off: "warning" } as const;
const PATHS = ["url", "home", "metas", "works_db", "worktrace_db", "workspace", "tmux_socket"] as const;

export function IndexState() {
  const [t, info] = [useMessages(), useGet("/api/system/info")];
  return (
    <Loaded query={info}>
      {({ index, ...server }) => (
        <>
          <Section title={t.index}>
            <About text={t.indexAbout} />
            <Facts className="rounded-lg border bg-card p-4">
              <Fact label={t.pending}>{index.pending || t.upToDate}</Fact>
              <Fact label={t.semantic}>
                <Badge tone={index.switched_off ? "neutral" : TONES[index.semantic]}>
                  {t.semanticStates[index.semantic]}
                </Badge>
                {index.detail && (
                  <p className="mt-1">
                    <WithCode text={index.detail} />
                  </p>
                )}
              </Fact>
            </Facts>
          </Section>
          <Section title={t.server}>
            <Facts className="rounded-lg border bg-card p-4">
              <Fact label={t.version}>{server.version}</Fact>
              {PATHS.map((name) => (
                <Fact key={name} label={t.paths[name]}>
                  <code className="select-all text-xs">{server[name]}</code>
                </Fact>
              ))}
            </Facts>
          </Section>
        </>
      )}
    </Loaded>
  );
}
