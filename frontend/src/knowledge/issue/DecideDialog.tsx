import { useState } from "react";
import { toast } from "sonner";
import { Refusal } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { PathInput } from "@/references/PathInput";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Textarea } from "@/ui/field";
import { useSeenCard } from "../card/useSeenCard";
import { act, type Meta, readMeta } from "../meta";
import { fieldsOf } from "./issue";
import { useMessages } from "./messages";

export function DecideDialog({ issue, initial, onClose }: { issue: Meta; initial?: string; onClose: () => void }) {
  const t = useMessages();
  const [{ decision, disputes }, positions] = [fieldsOf(issue), issue.positions ?? []];
  // A decision is always written to the disputed card, or else to the card that the previous decision wrote.
  const boundCard = disputes?.[0] ?? decision?.card;
  const [position, setPosition] = useState(initial ?? decision?.position ?? positions[0]?.id);
  const [verdict, setVerdict] = useState("");
  const [writesCard, setWritesCard] = useState(true);
  // Until a path is typed, the field follows the card if a teammate moves it.
  const [typedCard, setCard] = useState<string>();
  const card = typedCard ?? boundCard ?? issue.path.replace(/(?<=[^/])[?？]$/, "");
  const [body, setBody] = useState("");
  const query = { candidate: `${card}.card`, limit: 1 };
  const exists = useGet("/api/metas/tree", { params: { query } }, { keepPrevious: true }).data?.candidate?.exists;
  const params = { path: { layer: "card", path: boundCard ?? "" } };
  const present = useGet("/api/metas/{layer}/{path}", { params }, { enabled: !!boundCard }).data;
  const onSeenCard = useSeenCard(present?.rev);
  // If someone else decides while this dialog is open, show their decision before replacing it.
  const [seen, setSeen] = useState(decision);
  const decide = useAction(
    async () => {
      const latest = await readMeta(issue);
      const made = fieldsOf(latest).decision;
      // A move of the card changes the decision's `card`, but is no new decision.
      if (made && JSON.stringify({ ...made, card }) !== JSON.stringify({ ...seen, card })) {
        setSeen(made);
        const claim = latest.positions?.find(({ id }) => id === made.position)?.claim ?? made.position;
        const message = [t.decidedMeanwhile(made.by ?? "", claim), made.verdict].filter(Boolean).join("\n");
        throw new Refusal("conflict", message, t.decidedMeanwhileHint);
      }
      return onSeenCard(card === boundCard ? card : undefined, (base_rev) =>
        act(issue, "decide", { position, verdict, ...(writesCard && { card, body, base_rev }) }),
      );
    },
    {
      inline: true,
      onDone: ({ warnings }) => {
        onClose();
        for (const warning of warnings ?? []) toast.warning(warning);
      },
    },
  );
  return (
    <FormDialog
      title={decision ? t.decideAgain : t.decide}
      submit={t.decide}
      action={decide}
      onSubmit={decide.mutate}
      onClose={onClose}
    >
      <div role="radiogroup" aria-label={t.position} className="grid grid-cols-1 gap-1.5">
        {positions.map(({ id, claim }) => (
          <label
            key={id}
            className="wrap-anywhere flex gap-2.5 rounded-lg border px-3 py-2 has-checked:border-primary has-checked:bg-primary/5"
          >
            <input
              type="radio"
              name="position"
              checked={id === position}
              onChange={() => setPosition(id)}
              className="mt-1 size-3.5 shrink-0 accent-primary"
            />
            {claim}
          </label>
        ))}
      </div>
      <Field label={t.verdict}>
        <Textarea value={verdict} onChange={(event) => setVerdict(event.target.value)} className="min-h-14" />
      </Field>
      {!boundCard && (
        <Checkbox label={t.writeCard} checked={writesCard} onChange={(event) => setWritesCard(event.target.checked)} />
      )}
      {writesCard && (
        <>
          <Field label={t.card} hint={exists ? t.cardReplaced : t.cardHint}>
            <PathInput required layer="card" value={card} onChange={setCard} />
          </Field>
          {present && card === boundCard && (
            <blockquote className="wrap-anywhere line-clamp-6 whitespace-pre-wrap border-l-2 pl-3">
              {present.body}
            </blockquote>
          )}
          <Field label={t.cardText} hint={t.cardTextHint}>
            <Textarea value={body} onChange={(event) => setBody(event.target.value)} className="min-h-14" />
          </Field>
        </>
      )}
    </FormDialog>
  );
}
