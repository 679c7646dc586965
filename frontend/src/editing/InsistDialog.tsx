import { useEffect, useState } from "react";
import { insisting, Refusal } from "@/api/client";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { ErrorNote } from "@/ui/feedback";
import { useMessages } from "./messages";

type Question = { refusal: Refusal; route: string; insist: () => void; refuse: (refusal: Refusal) => void };

/** Asks whether to send a write again after the server has refused it as unsafe. */
export function InsistDialog() {
  const t = useMessages();
  const [[question, ...later], setQuestions] = useState<Question[]>([]);
  useEffect(() => {
    insisting.ask = (refusal, route) =>
      new Promise((insist, refuse) => setQuestions((earlier) => [...earlier, { refusal, route, insist, refuse }]));
    return () => {
      insisting.ask = undefined;
    };
  }, []);
  if (!question) return null;

  const { code, message } = question.refusal;
  const { title, note, hint, insist } = t.unsafe[question.route.startsWith("/api/works/") ? "merge" : "secret"];
  const answer = (insists: boolean) => {
    setQuestions(later);
    if (insists) question.insist();
    else question.refuse(new Refusal(code, message, hint));
  };
  return (
    <Dialog key={message} title={title} description={note} onClose={() => answer(false)}>
      <ErrorNote error={new Error(message)} />
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={() => answer(false)}>{t.goBack}</Button>
        <Button variant="danger" onClick={() => answer(true)}>
          {insist}
        </Button>
      </div>
    </Dialog>
  );
}
