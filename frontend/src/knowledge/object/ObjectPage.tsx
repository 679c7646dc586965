import { Clock, FileX, TriangleAlert } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { Link, Navigate, useLocation, useNavigate, useParams } from "react-router";
import { isNotFound } from "@/api/client";
import { useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { useLayerName } from "@/lib/words";
import { Button } from "@/ui/button";
import { Empty, Loaded, Loading } from "@/ui/feedback";
import { PageBody } from "@/ui/page";
import { RelativeLinks } from "@/ui/relative-links";
import { Tabs } from "@/ui/tabs";
import { toast } from "@/ui/toast";
import { CardView } from "../card/CardView";
import { Why } from "../card/Why";
import { Header } from "../Header";
import { IssueView } from "../issue/IssueView";
import type { Address, Meta } from "../meta";
import { useCurrentPath } from "../useCurrentPath";
import { Backlinks } from "./Backlinks";
import { CustomView } from "./CustomView";
import { History } from "./History";
import { linkFrom } from "./linkFrom";
import { useMessages } from "./messages";
import { Notice } from "./Notice";
import { ObjectActions } from "./ObjectActions";
import { OriginView } from "./OriginView";
import { useMovedDrafts } from "./useMovedDrafts";

export function ObjectPage() {
  const [{ layer = "" }, [path], [rev], { state }] = [useParams(), useParam("path"), useParam("rev"), useLocation()];
  if (!path) return <Navigate to={links.folder("", layer)} replace />;
  // The key stays the same when the object moves, so the frame is not remounted and an open dialog survives.
  return <Frame key={`${layer}:${state?.openedAt ?? path}:${rev}`} address={{ layer, path }} />;
}

/** Navigates to a missing object's new address if it has moved. Returns true if it is missing and has not moved. */
function useIsGone(address: Address, isMissing: boolean) {
  const [t, navigate, { search, state }] = [useMessages(), useNavigate(), useLocation()];
  const { data: now, isError } = useCurrentPath(address, { enabled: isMissing });
  const follow = useEffectEvent((path: string) => {
    const tab = new URLSearchParams(search).get("tab") ?? undefined;
    const openedAt = state?.openedAt ?? address.path;
    void navigate(links.meta(address.layer, path, { tab }), { replace: true, state: { openedAt } });
    toast(t.moved(address.path, path), { id: "moved" });
  });
  const movedTo = now === address.path ? undefined : now;
  useEffect(() => {
    if (movedTo) follow(movedTo);
  }, [movedTo]);
  return isError || now === address.path;
}

function Frame({ address }: { address: Address }) {
  const [t, layerName] = [useMessages(), useLayerName()];
  const [[wanted, setTab], [rev]] = [useParam("tab", "content"), useParam("rev")];
  const { layer, path } = address;
  const query = { rev: rev || undefined, parsed: layer !== "origin" };
  const meta = useGet("/api/metas/{layer}/{path}", { params: { path: address, query } }, { keepPrevious: true });
  const layers = useGet("/api/metas/layers").data?.map(({ name }) => name) ?? ["card", "issue"];
  const isMissing = isNotFound(meta.error);
  const gone = useIsGone(address, isMissing && !rev) || (isMissing && Boolean(rev));
  useMovedDrafts(address);
  const tabs = [
    { id: "content", label: layerName(layer) },
    ...(layer === "card" ? [{ id: "why", label: t.why }] : []),
    { id: "history", label: t.history },
  ];
  const tab = tabs.some(({ id }) => id === wanted) ? wanted : "content";
  const isPicture = layer === "issue" && tab === "content" && !gone;
  const toLatest = (
    <Button size="sm" asChild>
      <Link to={links.meta(layer, path)}>{t.toLatest}</Link>
    </Button>
  );

  const content = gone ? (
    <>
      <Empty icon={FileX} title={t.gone} next={t.goneNext} />
      <History address={address} />
    </>
  ) : (
    <>
      <RelativeLinks value={(href) => linkFrom(address, href, layers)}>
        {isMissing && !meta.data ? (
          <Loading />
        ) : (
          <Loaded query={meta}>{(shown) => <Content meta={shown} readOnly={Boolean(rev)} />}</Loaded>
        )}
      </RelativeLinks>
      {meta.data && !rev && <Backlinks {...address} />}
    </>
  );
  return (
    <>
      <Header path={path} actions={meta.data && !gone && !rev && <ObjectActions meta={meta.data} />} />
      <Tabs
        label={t.views}
        tabs={tabs}
        value={tab}
        onChange={setTab}
        listClassName="px-4"
        className={cn("flex-1", isPicture && "[&>[role=tabpanel]]:bg-sidebar")}
      >
        <PageBody key={tab} className={isPicture ? "max-w-7xl md:p-6" : "max-w-3xl"}>
          {tab === "content" && rev && (
            <Notice icon={Clock} tone="primary" text={t.oldRevision(rev.slice(0, 7))} action={toLatest} />
          )}
          {tab === "content" && meta.data?.unfit && (
            <Notice icon={TriangleAlert} tone="warning" text={t.unfit}>
              {meta.data.unfit}
            </Notice>
          )}
          {tab === "content" && content}
          {tab === "why" && <Why path={path} />}
          {tab === "history" && <History address={address} />}
        </PageBody>
      </Tabs>
    </>
  );
}

function Content({ meta, readOnly }: { meta: Meta; readOnly: boolean }) {
  if (meta.layer === "issue") return <IssueView issue={meta} readOnly={readOnly} />;
  if (meta.layer === "card") return <CardView card={meta} readOnly={readOnly} />;
  return meta.layer === "origin" ? <OriginView file={meta} /> : <CustomView meta={meta} />;
}
