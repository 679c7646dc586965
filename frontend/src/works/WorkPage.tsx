import { PanelRight } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { NavigationType, useLocation, useNavigationType, useParams } from "react-router";
import { useGet } from "@/api/queries";
import { useIsPhone } from "@/lib/media";
import { useParam } from "@/lib/params";
import { stored } from "@/lib/stored";
import { IconButton } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import { PageHeader } from "@/ui/page";
import { Tabs } from "@/ui/tabs";
import { BoardView } from "./board/BoardView";
import { atWork, isPage, type Work } from "./board/board";
import { useMessages } from "./board/messages";
import { usePresence } from "./board/usePresence";
import { WorkHeader } from "./board/WorkHeader";
import { WorkPanels } from "./panels/WorkPanels";

const detailsDocked = stored("work-details", true);

export default function WorkPage() {
  const { workId = "" } = useParams();
  const query = useGet("/api/works/{work_id}", { params: { path: { work_id: workId } } });
  return (
    <>
      {!query.data && <PageHeader>{null}</PageHeader>}
      <Loaded query={query}>{(work) => <WorkView key={work.id} work={work} />}</Loaded>
    </>
  );
}

function WorkView({ work }: { work: Work }) {
  const [t, phone] = [useMessages(), useIsPhone()];
  const columns = useGet("/api/works/{work_id}/columns", atWork(work));
  const worklets = useGet("/api/works/{work_id}/worklets", atWork(work));
  const [chosen, select] = useParam("worklet", "", ["closed"]);
  const [panel] = useParam("panel");
  const [showsDetails, setShowsDetails] = useState(Boolean(panel) || (!phone && detailsDocked.get()));
  usePresence(work.id);
  // A link to a panel must show it. On a phone, a link to a worklet must show the board instead.
  // Choosing a tab or a worklet replaces the URL, so a link that may lead to the current URL needs `replace={false}`.
  const [{ key }, navigation] = [useLocation(), useNavigationType()];
  const followLink = useEffectEvent((_visit: string) => {
    if (navigation === NavigationType.Replace) return;
    if (panel) setShowsDetails(true);
    else if (phone && chosen) setShowsDetails(false);
  });
  useEffect(() => followLink(key), [key]);

  const all = worklets.data ?? [];
  const selected = all.find(({ id }) => id === chosen) ?? all.find((worklet) => !isPage(worklet)) ?? all[0];
  const details = <Loaded query={worklets}>{() => <WorkPanels work={work} worklet={selected} />}</Loaded>;
  const board = (
    <Loaded query={worklets}>
      {(worklets) => (
        <Loaded query={columns}>{(columns) => <BoardView {...{ work, columns, worklets, selected, select }} />}</Loaded>
      )}
    </Loaded>
  );

  function toggleDetails() {
    detailsDocked.set(!showsDetails);
    setShowsDetails(!showsDetails);
  }

  return (
    <>
      <WorkHeader work={work}>
        {!phone && (
          <IconButton label={t.toggleDetails} aria-expanded={showsDetails} onClick={toggleDetails}>
            <PanelRight />
          </IconButton>
        )}
      </WorkHeader>
      {phone ? (
        <Tabs
          label={t.view}
          tabs={[
            { id: "worklets", label: t.worklets },
            { id: "details", label: t.details },
          ]}
          value={showsDetails ? "details" : "worklets"}
          onChange={(id) => setShowsDetails(id === "details")}
          className="flex-1"
          listClassName="gap-0 *:flex-1 *:justify-center"
        >
          {showsDetails ? details : board}
        </Tabs>
      ) : (
        <div className="flex min-h-0 flex-1">
          <div className="flex min-w-0 flex-1 flex-col">{board}</div>
          {showsDetails && (
            <aside aria-label={t.details} className="flex w-[clamp(20rem,36%,36rem)] shrink-0 flex-col border-l">
              {details}
            </aside>
          )}
        </div>
      )}
    </>
  );
}
