import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useToken } from "@/api/session";
import { cn } from "@/lib/cn";
import { useIsDark } from "@/lib/media";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import type { ConnectionState } from "./connection";
import { openEmulator } from "./emulator";
import { useMessages } from "./messages";
import { DARK, LIGHT } from "./themes";

type Props = { work: string; worklet: string; takesFocus: boolean; onLeave: () => void };

export default function TerminalView({ work, worklet, takesFocus, onLeave }: Props) {
  const [t, words, dark, token] = [useMessages(), useWords(), useIsDark(), useToken()];
  const host = useRef<HTMLDivElement>(null);
  const [emulator, setEmulator] = useState<ReturnType<typeof openEmulator>>();
  const [state, setState] = useState<ConnectionState>("connecting");
  const leave = useEffectEvent(onLeave);

  useEffect(() => {
    if (!host.current || !token) return;
    const path = `/api/works/${work}/worklets/${worklet}/terminal`;
    const opened = openEmulator(host.current, path, { onState: setState, onLeave: () => leave() });
    setEmulator(opened);
    return opened.dispose;
  }, [work, worklet, token]);

  useEffect(() => {
    if (!emulator) return;
    emulator.terminal.options.theme = dark ? DARK : LIGHT;
    emulator.terminal.textarea?.setAttribute("aria-label", t.input);
  }, [emulator, dark, t]);

  useEffect(() => {
    if (takesFocus) emulator?.terminal.focus();
  }, [emulator, takesFocus]);

  return (
    <div data-connection={state} className="relative isolate min-h-0 flex-1">
      <div
        ref={host}
        className="absolute inset-y-1.5 right-1 left-2.5 overflow-hidden font-mono [&_.xterm-viewport]:bg-transparent! [&_.xterm-viewport]:overflow-hidden!"
      />
      {state !== "live" && (
        <div
          role="status"
          className={cn(
            "absolute inset-x-0 top-2 z-20 mx-auto flex w-fit max-w-[95%] items-center gap-2 rounded-lg border bg-card px-2.5 py-1 text-xs shadow-md",
            state === "connecting" ? "transition-opacity delay-500 starting:opacity-0" : "text-warning",
          )}
        >
          {t.states[state]}
          {state !== "connecting" && (
            <Button size="sm" onClick={() => emulator?.connection.open()}>
              {words.retry}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
