import { CircleAlert } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useCredit } from "@/lib/credit";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { type Meta, useAct } from "../meta";
import { Notice } from "../object/Notice";
import { useMessages } from "./messages";

/** Shows why a card is in doubt, and the action that would resolve that. */
export function Doubt({ card, story }: { card: Meta; story?: Schemas["Story"] }) {
  const [t, credit, confirm] = [useMessages(), useCredit(), useAct(card, "confirm")];
  if (card.standing === "disputed") {
    const dispute = story?.disputes.at(-1);
    const action = (
      <Button size="sm" asChild>
        <Link to={links.meta("issue", String(card.fields?.issue))}>{t.toIssue}</Link>
      </Button>
    );
    return (
      <Notice icon={CircleAlert} tone="danger" text={t.disputed} action={action}>
        {dispute?.claim && `${credit(dispute.by ?? "")}: ${dispute.claim}`}
      </Notice>
    );
  }
  if (card.standing === "superseded") {
    const successor = String(card.fields?.superseded_by);
    return (
      <Notice icon={CircleAlert} tone="warning" text={t.superseded}>
        <Link to={links.meta("card", successor)} className="link">
          {successor}
        </Link>
      </Notice>
    );
  }
  if (card.standing === "unreviewed") {
    const action = (
      <Button size="sm" asChild>
        <Link to={links.review}>{t.toReview}</Link>
      </Button>
    );
    return (
      <Notice icon={CircleAlert} tone="warning" text={t.unreviewed} action={action}>
        {credit(story?.revisions.at(-1)?.by ?? "")}
      </Notice>
    );
  }
  if (card.standing !== "stale") return null;
  const action = (
    <Button size="sm" busy={confirm.isPending} onClick={() => confirm.mutate({})}>
      {t.confirm}
    </Button>
  );
  return (
    <>
      <Notice icon={CircleAlert} tone="warning" text={t.stale} action={action}>
        {story?.changed_files.join(", ")}
      </Notice>
      <ErrorNote error={confirm.error} />
    </>
  );
}
