import { Globe, MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { useParam } from "@/lib/params";
import { Empty, ErrorNote, Loaded, Loading } from "@/ui/feedback";
import { SendBox } from "../SendBox";
import { sendTo, takesText, useAgentSchemes } from "../sending";
import { useMessages } from "./messages";
import { RoundList } from "./RoundList";
import { type RoundSource, useRounds } from "./useRounds";

export function Conversation({ work, worklet }: { work: string; worklet?: Schemas["Worklet"] }) {
  const [t, agents] = [useMessages(), useAgentSchemes()];
  if (!worklet) return <Empty icon={MessageSquare} title={t.noWorklet} next={t.noWorkletNext} />;
  if (worklet.window?.embed) return <Empty icon={Globe} title={t.webPage} next={t.webPageNext} />;
  const isAgent = agents.includes(worklet.scheme);
  const notes: Partial<Record<typeof worklet.state, ReactNode>> = {
    blocked: <span className="text-warning">{t.blocked}</span>,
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
