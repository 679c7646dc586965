import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { Connection, type ConnectionState } from "./connection";
import { scrollInTmux } from "./scrollInTmux";
import { bindShortcuts } from "./shortcuts";

// Each new size makes the program draw itself again, so a window that is being dragged sends only its last.
const SETTLING_MS = 60;

type Handlers = { onState: (state: ConnectionState) => void; onLeave: () => void };

/** Opens an xterm.js terminal that fills `host`, and connects it to the socket at `path`. */
export function openEmulator(host: HTMLElement, path: string, { onState, onLeave }: Handlers) {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: getComputedStyle(host).fontFamily,
    fontSize: 12,
    lineHeight: 1.2,
    // Programs choose their colours for a dark screen, so enforce enough contrast for the light theme.
    minimumContrastRatio: 4.5,
    scrollback: 0,
  });
  const fit = new FitAddon();
  for (const addon of [fit, new Unicode11Addon(), new WebLinksAddon()]) terminal.loadAddon(addon);
  terminal.unicode.activeVersion = "11";
  terminal.open(host);
  fit.fit();

  const connection = new Connection(terminal, path, onState);
  const closed = new AbortController();
  scrollInTmux(terminal, host, (report) => connection.scroll(report), closed.signal);
  bindShortcuts(terminal, onLeave);
  host.addEventListener("focusin", () => connection.sendSize(), { signal: closed.signal });

  let settling: number | undefined;
  const sizes = new ResizeObserver(() => {
    clearTimeout(settling);
    settling = window.setTimeout(() => host.clientHeight && fit.fit(), SETTLING_MS);
  });
  sizes.observe(host);

  function dispose() {
    clearTimeout(settling);
    sizes.disconnect();
    closed.abort();
    connection.dispose();
    terminal.dispose();
  }

  return { terminal, connection, dispose };
}
