import { expect, test } from "vitest";
import { links } from "./links";

test.each(["shop/100% done", "#12", "ADR 7: queue or cron?", "a+b & %2F", "配置/环境变量"])(
  "%s survives a URL",
  (path) => {
    expect(new URL(links.meta("card", path), "http://localhost").searchParams.get("path")).toBe(path);
  },
);
