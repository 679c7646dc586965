import { Globe, MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { Empty, ErrorNote, Loaded, Loading } from "@/ui/feedback";
import { Select } from "@/ui/field";
import { nameOf } from "../../board/board";
import { SendBox } from "../SendBox";
import { sendTo, takesText, useAgentSchemes } from "../send";
import { useMessages } from "./messages";
import { RoundList } from "./RoundList";
import { type RoundSource, useRounds } from "./useRounds";

type Props = { work: string; worklet?: Schemas["Worklet"] };

/** Shows the conversation of the selected worklet, or that of a worklet which has been closed in this work. */
export function Conversation({ work, worklet }: Props) {
  const [t, [chosen, choose]] = [useMessages(), useParam("closed", "", ["round"])];
  const query = useGet("/api/works/{work_id}/worklets", {
    params: { path: { work_id: work }, query: { closed: true } },
  });
  const closed = query.data?.filter(({ cwd }) => cwd) ?? [];
  const shown = closed.find(({ id }) => id === chosen) ?? (worklet ? undefined : closed.at(-1));
  if (query.isPending && (chosen || !worklet)) return <Loading />;
  return (
    <>
      {closed.length > 0 && (
        <div className="shrink-0 border-b p-2">
          <Select
            aria-label={t.conversationOf}
            value={shown?.id ?? ""}
            onChange={(event) => choose(event.target.value)}
          >
            {worklet && <option value="">{nameOf(worklet)}</option>}
            {closed.map((each) => (
              <option key={each.id} value={each.id}>
                {t.closed(nameOf(each))}
              </option>
            ))}
          </Select>
        </div>
      )}
      {shown ? (
        <WorkletRounds key={shown.id} work={work} worklet={shown.id} />
      ) : (
        <OpenConversation work={work} worklet={worklet} />
      )}
    </>
  );
}

function OpenConversation({ work, worklet }: Props) {
  const [t, agents] = [useMessages(), useAgentSchemes()];
  if (!worklet) return <Empty icon={MessageSquare} title={t.noWorklet} next={t.noWorkletNext} />;
  if (worklet.window?.embed) return <Empty icon={Globe} title={t.webPage} next={t.webPageNext} />;
  const isAgent = agents.includes(worklet.scheme);
  const notes: Partial<Record<typeof worklet.state, ReactNode>> = {
    blocked: (
      <span className="text-warning">
        {t.blocked}{" "}
        <Link to={links.work(work, { worklet: worklet.id })} replace={false} className="link">
          {t.toTerminal}
        </Link>
      </span>
    ),
    busy: isAgent && t.busy,
    unreachable: t.unreachable,
  };
  return (
    <>
      <WorkletRounds work={work} worklet={worklet.id} />
      <SendBox
        draft={worklet.id}
        label={t.message}
        placeholder={isAgent ? t.toAgent : t.toProgram}
        note={worklet.alive ? notes[worklet.state] : t.ended}
        held={!takesText(worklet)}
        send={(text) => sendTo(work, worklet, text)}
      />
    </>
  );
}

function WorkletRounds({ work, worklet }: { work: string; worklet: string }) {
  const given = useGet("/api/works/{work_id}/receipts", {
    params: { path: { work_id: work }, query: { limit: 200 } },
  }).data;
  const receipts = useMemo(() => given?.filter((each) => each.worklet === worklet), [given, worklet]);
  return <Rounds of={{ work, worklet }} receipts={receipts} />;
}

export function Rounds({ of, receipts }: { of: RoundSource; receipts?: Schemas["Receipt"][] }) {
  const t = useMessages();
  const [target] = useParam("round");
  const { latest, earlier, rounds, opensAt, hasEarlier, fetchEarlier } = useRounds(of);
  const seeking = target !== "" && hasEarlier && !earlier.error && Number(target) < Number(rounds[0]?.id);
  useEffect(() => {
    if (seeking) fetchEarlier();
  });

  if (seeking) return <Loading />;
  return (
    <Loaded query={latest}>
      {() =>
        opensAt ? (
          <>
            <ErrorNote error={earlier.error} onRetry={fetchEarlier} className="m-3" />
            <RoundList
              key={target}
              rounds={rounds}
              opensAt={opensAt}
              target={target}
              receipts={receipts}
              outsideWork={"conversation" in of}
              onStartReached={fetchEarlier}
            />
          </>
        ) : (
          <Empty icon={MessageSquare} title={t.empty} next={t.emptyNext} />
        )
      }
    </Loaded>
  );
}
