import { Navigate } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { WorkLink } from "@/references/WorkLink";
import { Loaded, Loading } from "@/ui/feedback";
import { PageHeader } from "@/ui/page";
import { useMessages } from "./panels/conversation/messages";
import { RoundList } from "./panels/conversation/RoundList";

/** Opens a round in its work or among the viewer's own conversations. If its worklet is gone, it is shown here. */
export default function RoundPage() {
  const [t, [id]] = [useMessages(), useParam("id")];
  const query = useGet("/api/rounds/{round_id}", { params: { path: { round_id: id } } });
  return (
    <>
      <PageHeader>
        <h1 className="shrink-0">{t.rounds}</h1>
        <span className="truncate">{query.data?.work && <WorkLink id={query.data.work} />}</span>
      </PageHeader>
      <Loaded query={query}>{(exchange) => <Exchange key={id} {...exchange} />}</Loaded>
    </>
  );
}

function Exchange({ round, rounds, work, worklet, conversation }: Schemas["Exchange"]) {
  const at = { params: { path: { work_id: work ?? "" } } };
  const open = useGet("/api/works/{work_id}/worklets", at, { enabled: Boolean(worklet) });
  if (!work && conversation) return <Navigate replace to={links.ownConversation(conversation, round)} />;
  if (open.isLoading) return <Loading />;
  if (work && worklet && open.data?.some(({ id }) => id === worklet)) {
    return <Navigate replace to={links.work(work, { worklet, panel: "conversation", round })} />;
  }
  return (
    <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-1 flex-col pt-2">
      <RoundList rounds={rounds} opensAt={round} target={round} />
    </div>
  );
}
