import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BINARY } from "./server.ts";

export type Demo = { url: string; token: string };

/** Runs `work` against a new `tallyard demo`, whose pages need no sign-in. */
export async function inDemo(data: string, work: (demo: Demo) => Promise<void>) {
  const child = spawn(BINARY, ["demo", "--data", data, "--listen", "127.0.0.1:0"], {
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    for await (const line of createInterface(child.stdout)) {
      const [, url, token] = line.match(/TALLYARD_SERVER=(\S+) TALLYARD_TOKEN=(\S+)/) ?? [];
      if (url) return await work({ url, token });
    }
    throw new Error("The demo ended without printing its address.");
  } finally {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
}
