import { Gavel, Plus } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { toast } from "sonner";
import { api, Refusal, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { links } from "@/lib/links";
import { join } from "@/lib/paths";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Textarea } from "@/ui/field";
import { useNameCheck } from "../forms/useNameCheck";
import type { Meta } from "../meta";
import { useSeenCard } from "./useSeenCard";

const useMessages = defineMessages({
  en: {
    decide: "Record a decision",
    revise: "Revise",
    about: "Writes the card, with the issue and the reasons behind it.",
    aboutRevising: "The present text becomes the position that lost, and the card's rule ends.",
    title: "Title",
    question: "Question",
    choose: "What was decided",
    because: "Why",
    option: "Rejected option",
    whyNot: "Why not",
    addOption: "Add a rejected option",
  },
  zh: {
    decide: "记录决定",
    revise: "改判",
    about: "写下卡片，连同背后的议题和理由。",
    aboutRevising: "现在的内容将成为落选的立场，卡片的规则也随之终止。",
    title: "标题",
    question: "问题",
    choose: "决定是什么",
    because: "理由",
    option: "否决的选项",
    whyNot: "否决理由",
    addOption: "添加否决的选项",
  },
});

/** Given a `card`, the button revises that card. Given a `folder`, it makes a new card there. */
type Target = { card?: Meta; folder?: string };

export function DecideButton(target: Target) {
  const [t, [open, setOpen]] = [useMessages(), useState(false)];
  return (
    <>
      <Button size="sm" onClick={() => setOpen(true)}>
        <Gavel />
        {target.card ? t.revise : <span className="max-sm:sr-only">{t.decide}</span>}
      </Button>
      {open && <DecisionDialog {...target} onClose={() => setOpen(false)} />}
    </>
  );
}

function DecisionDialog({ card, folder = "", onClose }: Target & { onClose: () => void }) {
  const [t, navigate, checkName] = [useMessages(), useNavigate(), useNameCheck()];
  const [{ title, ...form }, setForm] = useState({ title: "", question: "", choose: "", because: "" });
  const onSeenCard = useSeenCard(card?.rev);
  const [rejected, setRejected] = useState<Schemas["Rejected"][]>([]);
  const path = card?.path ?? join(folder, title.trim());
  const body = {
    ...form,
    create: !card,
    reject: rejected.filter(({ claim, because }) => claim.trim() || because?.trim()),
  };
  function send(base_rev?: string) {
    if (!card) checkName(title.trim());
    return api("post", "/api/metas/decide/{path}", { params: { path: { path } }, body: { ...body, base_rev } });
  }
  const decide = useAction(() => onSeenCard(card?.path, send), {
    inline: true,
    onDone: (made) => {
      onClose();
      for (const warning of made.warnings ?? []) toast.warning(warning);
      navigate(links.meta("card", made.path));
    },
  });
  const bound = (name: "title" | "question" | "choose" | "because") => ({
    value: { title, ...form }[name],
    onChange: (event: { target: { value: string } }) => setForm({ title, ...form, [name]: event.target.value }),
  });
  const reword = (at: number, part: Partial<Schemas["Rejected"]>) =>
    setRejected(rejected.map((each, index) => (index === at ? { ...each, ...part } : each)));
  const titleError =
    !card && decide.error instanceof Refusal && decide.error.code === "bad_path" && decide.error.message;
  const label = card ? t.revise : t.decide;
  return (
    <FormDialog
      title={label}
      description={card ? t.aboutRevising : t.about}
      submit={label}
      action={titleError ? { ...decide, error: null } : decide}
      onSubmit={() => decide.mutate()}
      onClose={onClose}
    >
      {!card && (
        <Field label={t.title} error={titleError}>
          <Input required {...bound("title")} />
        </Field>
      )}
      <Field label={t.question}>
        <Input {...bound("question")} />
      </Field>
      <Field label={t.choose}>
        <Textarea required {...bound("choose")} />
      </Field>
      <Field label={t.because}>
        <Textarea {...bound("because")} />
      </Field>
      {rejected.map(({ claim, because }, at) => (
        <div key={at} className="grid gap-3 sm:grid-cols-2">
          <Field label={t.option}>
            <Input
              required={!!because?.trim()}
              value={claim}
              onChange={(event) => reword(at, { claim: event.target.value })}
            />
          </Field>
          <Field label={t.whyNot}>
            <Input value={because} onChange={(event) => reword(at, { because: event.target.value })} />
          </Field>
        </div>
      ))}
      <Button
        variant="ghost"
        size="sm"
        className="justify-self-start"
        onClick={() => setRejected([...rejected, { claim: "", because: "" }])}
      >
        <Plus />
        {t.addOption}
      </Button>
    </FormDialog>
  );
}
