import { type ComponentProps, lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { cn } from "@/lib/cn";
import { useWords } from "@/lib/words";
import { Badge, StateDot } from "@/ui/badges";
import { Loading } from "@/ui/feedback";
import { isPage, nameOf, numberOf, useBoard, type Worklet } from "./board";
import { EndedWorklet } from "./EndedWorklet";
import { useMessages } from "./messages";
import { SchemeIcon } from "./SchemeIcon";
import { WebFrame } from "./WebFrame";
import { WorkletMenu } from "./WorkletMenu";

const TerminalView = lazy(() => import("../terminal/TerminalView"));

type Props = {
  worklet: Worklet;
  folded?: boolean;
  className?: string;
  /** These props make the title bar a drag handle. */
  handle?: ComponentProps<"header">;
  buttons?: ReactNode;
};

export function WorkletFrame({ worklet, folded, className, handle, buttons }: Props) {
  const [t, words, { work, selected, select, typingIn, setTypingIn }] = [useMessages(), useWords(), useBoard()];
  const frame = useRef<HTMLElement>(null);
  const isSelected = selected?.id === worklet.id;
  const choose = () => isSelected || select(worklet.id);

  useEffect(() => {
    // Do not scroll while the pointer is over the frame, or a click in progress would land on something else.
    if (isSelected && !frame.current?.matches(":hover")) frame.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected]);

  function content() {
    if (!worklet.alive) return <EndedWorklet worklet={worklet} />;
    if (worklet.window?.embed) return <WebFrame url={worklet.window.embed} />;
    return (
      <Suspense fallback={<Loading />}>
        <TerminalView
          key={worklet.last_attached}
          work={work.id}
          worklet={worklet.id}
          takesFocus={typingIn === worklet.id}
          onLeave={() => frame.current?.querySelector<HTMLElement>("header [aria-haspopup]")?.focus()}
        />
      </Suspense>
    );
  }

  return (
    <article
      ref={frame}
      aria-label={nameOf(worklet)}
      aria-current={isSelected}
      onFocus={({ target }) => {
        choose();
        setTypingIn(target.closest(".xterm") ? worklet.id : undefined);
      }}
      onBlur={() => setTypingIn(undefined)}
      onPointerDownCapture={choose}
      className={cn("group/frame @container flex min-w-0 scroll-m-10 flex-col overflow-hidden bg-card", className)}
    >
      <header
        {...handle}
        className={cn(
          "flex shrink-0 items-center gap-1.5 py-0.5 pr-1 pl-2.5",
          !folded && "border-b",
          handle && "cursor-grab",
        )}
      >
        <SchemeIcon scheme={worklet.scheme} className="text-muted-foreground" />
        <h3 className="whitespace-nowrap font-medium">
          {worklet.scheme} <span className="font-normal text-muted-foreground">{numberOf(worklet)}</span>
        </h3>
        {!isPage(worklet) && <StateDot state={worklet.state} />}
        {worklet.state === "blocked" && <Badge tone="warning">{words.states.blocked}</Badge>}
        {worklet.state === "unreachable" && <Badge tone="warning">{words.states.unreachable}</Badge>}
        {worklet.host && <Badge title={t.host}>{worklet.host}</Badge>}
        <span title={worklet.cwd ?? worklet.uri} className="ml-1 min-w-0 flex-1 truncate text-muted-foreground text-xs">
          {worklet.project ?? worklet.uri}
        </span>
        <span className="hidden truncate text-muted-foreground text-xs md:group-has-[.xterm.focus]/frame:inline">
          {t.leaveTerminal}
        </span>
        <div className="flex">
          {buttons}
          <WorkletMenu worklet={worklet} />
        </div>
      </header>
      {/* A frame would swallow the events of a drag that passes over it. */}
      {!folded && <div className="flex min-h-0 flex-1 flex-col in-data-dragging:pointer-events-none">{content()}</div>}
    </article>
  );
}
