import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import { AddProject } from "@/projects/AddProject";
import { Button } from "@/ui/button";
import { List, Row } from "@/ui/page";
import { useMessages } from "./messages";

type Step = { title: string; text: string; action: ReactNode; done?: boolean };

/** `work` is the one to start an agent in, once there is one. */
export function GettingStarted({ work, onNewWork }: { work?: string; onNewWork: () => void }) {
  const [t, project] = [useMessages(), useGet("/api/projects").data?.find(({ git }) => git)];
  const steps: Step[] = [
    { ...t.steps.learn, done: Boolean(project), action: !project && <AddProject /> },
    {
      ...t.steps.work,
      done: Boolean(work),
      action: !work && (
        <Button variant="primary" onClick={onNewWork}>
          {t.newWork}
        </Button>
      ),
    },
    {
      ...t.steps.agent,
      action: work && (
        <Button asChild variant="primary">
          <Link to={links.work(work)}>{t.openWork}</Link>
        </Button>
      ),
    },
    {
      ...t.steps.card,
      action: (
        <Button asChild>
          <Link to={links.newMeta("card")}>{t.newCard}</Link>
        </Button>
      ),
    },
  ];
  return (
    <section className="mx-auto grid w-full max-w-xl gap-1.5 md:mt-12">
      <h2 className="font-semibold text-xl tracking-tight">{t.welcome}</h2>
      <p className="mb-3 text-muted-foreground">{t.welcomeText}</p>
      <List>
        {steps.map(({ title, text, action, done }, at) => (
          <Row key={title} className="gap-3 p-4">
            <span
              className={cn(
                "grid size-6 shrink-0 place-items-center rounded-full font-medium text-xs",
                done ? "bg-success/10 text-success" : "bg-accent text-muted-foreground",
              )}
            >
              {done ? <Check role="img" aria-label={t.done} /> : at + 1}
            </span>
            <div className="flex-1">
              <h3 className="font-medium">{title}</h3>
              <p className="text-muted-foreground">{text}</p>
            </div>
            {action}
          </Row>
        ))}
      </List>
    </section>
  );
}
