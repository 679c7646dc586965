import type { Terminal } from "@xterm/xterm";

const MOUSE_MODES = new Set([1000, 1002, 1003, 1006]);
const WHEEL_UP = 64;
const WHEEL_DOWN = 65;
// tmux moves five lines for each report.
const PIXELS_PER_REPORT = 50;
const PIXELS_PER_LINE = 17;

/**
 * The history is in tmux, which also has what came before this viewer. So the wheel and a finger's drag go there, as
 * mouse reports. The buttons stay with the browser, so that selecting and copying work as on any page.
 */
export function scrollInTmux(
  terminal: Terminal,
  host: HTMLElement,
  send: (report: string) => void,
  signal: AbortSignal,
) {
  terminal.parser.registerCsiHandler({ prefix: "?", final: "h" }, (modes) =>
    modes.every((mode) => MOUSE_MODES.has(Number(mode))),
  );

  let pending = 0;
  let fingerAt = 0;

  function scroll(event: Event, pixels: number) {
    if (event.cancelable) event.preventDefault();
    pending += pixels;
    const reports = Math.trunc(pending / PIXELS_PER_REPORT);
    if (!reports) return;
    pending -= reports * PIXELS_PER_REPORT;
    terminal.clearSelection();
    const middle = `${Math.ceil(terminal.cols / 2)};${Math.ceil(terminal.rows / 2)}`;
    send(`\x1b[<${reports < 0 ? WHEEL_UP : WHEEL_DOWN};${middle}M`.repeat(Math.abs(reports)));
  }

  function onWheel(event: WheelEvent) {
    event.stopPropagation(); // The emulator would press the arrow keys.
    const isForThePage = event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!isForThePage) scroll(event, event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE));
  }

  function onTouch(event: TouchEvent) {
    const [finger, second] = event.touches;
    if (!finger || second) return;
    if (event.type === "touchmove") scroll(event, fingerAt - finger.clientY);
    fingerAt = finger.clientY;
  }

  const options = { capture: true, passive: false, signal };
  host.addEventListener("wheel", onWheel, options);
  host.addEventListener("touchstart", onTouch, options);
  host.addEventListener("touchmove", onTouch, options);
}
