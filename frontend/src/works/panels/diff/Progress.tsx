import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { useNames } from "@/references/useNames";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { List, Row } from "@/ui/page";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

const TONES = {
  running: "primary",
  passed: "success",
  failed: "danger",
  overridden: "warning",
  interrupted: "warning",
} as const;
const LINES_SHOWN = 40;
const PULL_TONES = { open: "primary", failing: "danger", merged: "success", closed: "neutral" } as const;

/** Shows the status of a change's set-up, check and pull request. */
export function Progress({ work, canPublish }: { work: Schemas["Work"]; canPublish: boolean }) {
  const [t, at] = [useMessages(), { params: { path: { work_id: work.id } } }];
  const { data } = useGet("/api/works/{work_id}/progress", at, { everyMs: work.run === "running" ? 1000 : undefined });
  const setUp = useAction(() => api("post", "/api/works/{work_id}/setup", at));
  const check = useAction(() => api("post", "/api/works/{work_id}/check", at));
  const publish = useAction(() => api("post", "/api/works/{work_id}/pr", { ...at, body: { insist: false } }), {
    onDone: ({ branch }) => toast(t.pushed(branch)),
  });
  if (!data || !(data.setup || data.has_check || data.check || data.published || canPublish)) return null;
  const { state, url, branch } = publish.data?.state === null ? publish.data : (data.published ?? {});

  return (
    <List aria-label={t.progress} className="shrink-0">
      {data.setup && <RunRow name={t.setup} run={data.setup} action={data.setup.status !== "passed" && setUp} />}
      {(data.has_check || data.check) && (
        <RunRow
          name={t.check}
          run={data.check}
          isOld={data.has_check && !data.check_is_current}
          action={data.has_check && check}
        />
      )}
      {(canPublish || branch) && (
        <Row>
          <span className="shrink-0 font-medium">{t.pullRequest}</span>
          {state && <Badge tone={PULL_TONES[state]}>{t.pullStates[state]}</Badge>}
          <span className="min-w-0 flex-1 truncate text-muted-foreground text-xs">
            {url ? (
              <a href={url} target="_blank" rel="noreferrer" className="link">
                {state ? branch : t.openByHand}
              </a>
            ) : (
              branch
            )}
          </span>
          {canPublish && (
            <Button size="sm" busy={publish.isPending} onClick={() => publish.mutate()}>
              {branch ? t.update : t.publish}
            </Button>
          )}
        </Row>
      )}
    </List>
  );
}

type RunProps = {
  name: string;
  run: Schemas["Run"] | null;
  isOld?: boolean;
  action: false | { isPending: boolean; mutate: () => void };
};

function RunRow({ name, run, isOld, action }: RunProps) {
  const [t, words] = [useMessages(), useWords()];
  return (
    <Row className="flex-wrap gap-y-1">
      <span className="font-medium">{name}</span>
      {run && <Badge tone={TONES[run.status]}>{words.runs[run.status]}</Badge>}
      <span className="flex-1 text-muted-foreground text-xs">
        {run?.overridden_by ?? (run && isOld && t.olderFiles)}
      </span>
      {action && (
        <Button size="sm" busy={action.isPending || run?.status === "running"} onClick={() => action.mutate()}>
          {run ? t.runAgain : t.run}
        </Button>
      )}
      {run?.output && (
        <details open={run.status !== "passed"} className="w-full min-w-0">
          <summary className="text-muted-foreground text-xs">{t.output}</summary>
          <Output text={run.output} />
        </details>
      )}
    </Row>
  );
}

/** Shows the end of a run's output. The lines before the first command are the server's, and name works by goal. */
function Output({ text }: { text: string }) {
  const firstCommand = text.search(/^\$ /m);
  const serverLines = firstCommand < 0 ? text : text.slice(0, firstCommand);
  const shown = useNames(serverLines) + text.slice(serverLines.length);
  return (
    <pre className="wrap-anywhere mt-1 whitespace-pre-wrap font-mono text-xs">
      {shown.split("\n").slice(-LINES_SHOWN).join("\n")}
    </pre>
  );
}
