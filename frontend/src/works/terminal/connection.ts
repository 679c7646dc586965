import type { IDisposable, Terminal } from "@xterm/xterm";
import { currentToken } from "@/api/session";

export type ConnectionState = "connecting" | "live" | "reconnecting" | "ended" | "refused";

type Control =
  { type: "resize"; columns: number; rows: number } | { type: "shown"; bytes: number } | { type: "bottom" };

const REFUSED = 4000;
const FIRST_RETRY_MS = 300;
const SLOWEST_RETRY_MS = 5000;
const MESSAGE_BYTES = 64 * 1024;
const TYPING_PAUSE_MS = 1000;
// This matches the reports that the emulator sends by itself: its identity, colours and size, and changes of focus.
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are escape sequences
const REPORT = /^\x1b(\[[?>]|\[[IO]$|\[[\d;]+t$|[\]P].)/;

/** Connects an emulator to a worklet's terminal socket, and reconnects after a server restart or a network failure. */
export class Connection {
  private socket?: WebSocket;
  private retry?: number;
  private failures = 0;
  private typedAt = 0;
  private readonly listeners: IDisposable[];

  constructor(
    private readonly terminal: Terminal,
    private readonly path: string,
    private readonly onState: (state: ConnectionState) => void,
  ) {
    this.listeners = [
      terminal.onData((data) => (REPORT.test(data) ? this.send(data) : this.type(data))),
      terminal.onResize(() => this.sendSize()),
    ];
    this.open();
  }

  open() {
    this.hangUp();
    const { cols, rows } = this.terminal;
    const url = `${location.origin.replace(/^http/, "ws")}${this.path}?columns=${cols}&rows=${rows}`;
    const socket = new WebSocket(url, ["terminal", `bearer.${currentToken()}`]);
    let greeted = false;
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.sendSize();
    socket.onclose = (event) => this.closed(event);
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      if (!greeted) {
        greeted = true;
        this.failures = 0;
        this.terminal.reset();
        this.onState("live");
      }
      this.terminal.write(new Uint8Array(data), () => this.tell({ type: "shown", bytes: data.byteLength }));
    };
  }

  /** Sends a mouse report, which may put tmux into its scrollback mode. */
  scroll(report: string) {
    this.typedAt = 0;
    this.send(report);
  }

  /** With several viewers, tmux takes the size of the one that typed or sent this last. */
  sendSize() {
    this.tell({ type: "resize", columns: this.terminal.cols, rows: this.terminal.rows });
  }

  dispose() {
    this.hangUp();
    for (const listener of this.listeners) listener.dispose();
  }

  private type(keys: string) {
    // Leave the scrollback before typing, since any viewer may have scrolled. Do so only after a pause, because tmux
    // would read the request as one sequence with an Escape that was typed just before.
    if (Date.now() - this.typedAt > TYPING_PAUSE_MS) this.tell({ type: "bottom" });
    this.typedAt = Date.now();
    this.send(keys);
  }

  /**
   * Keys are dropped while the socket is down, because by the time it reconnects they might answer a different
   * question.
   */
  private send(text: string) {
    const bytes = new TextEncoder().encode(text);
    for (let at = 0; at < bytes.length && this.socket?.readyState === WebSocket.OPEN; at += MESSAGE_BYTES) {
      this.socket.send(bytes.subarray(at, at + MESSAGE_BYTES));
    }
  }

  private tell(control: Control) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(control));
  }

  private closed({ code, reason }: CloseEvent) {
    if (code === REFUSED) return this.onState(reason === "gone" || reason === "not_found" ? "ended" : "refused");
    this.onState("reconnecting");
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, SLOWEST_RETRY_MS);
    this.retry = window.setTimeout(() => this.open(), delay);
  }

  private hangUp() {
    window.clearTimeout(this.retry);
    const { socket } = this;
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    // Browsers complain of a socket that is closed during its handshake.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }
}
